# Loops, jumps and conditions.
i = 0
p((i += 1 while i < 3), i)
begin i += 1 end until true
p i, (while true do break 1, 2 end), (until (i += 1) > 9 do next if i.odd?; print i end)

for a, (b, *c) in [[1, [2, 3]], [4, [5]]] do total = (total || 0) + a + b end
p [a, b, c, total], (for n in 1..3 do break n * 2 if n == 2 end)

tries = 0
[1, 2].each { |item| print item; redo if (tries += 1) == 1 }
puts
p (1..12).select { true if (it % 5 == 0)..(it % 3 == 0) }
p (1..9).select { true if (_1 % 3 == 0)...(_1 % 3 == 0) }

def kind(value, small = [1, 2])
  case value
  when *small, 3 then :small
  when "a", /b/ then :text
  when Integer, ->(other) { other.nil? } then :other
  end
end
p [2, 3, "a", "abc", 9, nil, 1.5].map { kind(it) }
p(case when false then 1 when *[nil, 2] then 2 end)

def layered
  [1, 2].each do |item|
    while true
      begin
        begin
          return item * 10 if item == 2
          break
        ensure
          print "inner "
        end
      ensure
        print "outer "
      end
    end
  end
ensure
  puts "method"
end
p layered

attempts = 0
result = begin
  raise IOError if (attempts += 1) < 3
  :body
rescue *[KeyError, IOError] => e
  retry
else
  :else
ensure
  :ensure
end
p result, attempts, e, $!, (Integer("x") rescue $!.class)
END { puts "last" }
BEGIN { puts "first" }
