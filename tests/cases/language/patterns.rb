# Pattern matching, with the errors of a lone pattern.
Point = Struct.new(:x, :y)

def classify(value, wanted = 7)
  case value
  in nil | true then :constant
  in ^wanted then :wanted
  in Integer => n if n.negative? then [:negative, n]
  in ..9 | ^(wanted * 2) then :small
  in Point[0, y] then [:axis, y]
  in Point(x:, y: Integer) then [:point, x]
  in [] then :empty
  in [first, *middle, [*, last]] then [first, middle, last]
  in [*before, :mark, after, *] then [before, after]
  in { name: String => name, **nil } then [:only, name]
  in { name:, **rest } unless rest.empty? then [name, rest]
  in {} then :no_keys
  else :other
  end
end

[nil, 7, -1, 3, 14, Point.new(0, 1), Point.new(2, 3), [], [1, 2, [3, 4]], [1, :mark, 2, 3],
 { name: "a" }, { name: 1, age: 2 }, {}, { a: 1 }].each { p classify(it) }
p((1 in String), ([1] in [Integer]))

[-> { 1 => String }, -> { [1] => [_, _] }, -> { [1] => [_, _, *] }, -> { 1 => [] }, -> { 1 => { a: } },
 -> { { a: 1 } => { b: } }, -> { { a: 1 } => {} }, -> { { a: 1, b: 2 } => { a:, **nil } }, -> { [1] => [*, 2, *] },
 -> { case 1; in x if x > 1 then x end }, -> { case 1; in 2 then 2; in 3 then 3 end }].each do |attempt|
  attempt.call
rescue NoMatchingPatternError => e
  puts "#{e.class}: #{e.message}"
end
