def show
  p yield
rescue StandardError, SystemStackError => e
  p e
end

Pair = Struct.new(:left)
[proc {}, $stdout, [].each, Hash.new {}, Object.new.singleton_class, Object.new.tap { def _1.own = 1 }]
  .each { |object| show { Marshal.dump(object) } }
show { Marshal.dump([[1]], 2) }
show { Marshal.dump(1, Object.new) }
show { Marshal.dump((1..300_000).reduce([]) { |inner, _| [inner] }) }

["", "x", "[\x03\xFF\xFF\x7F", "\"\x04\xFF\xFF\xFF\x7F", "l+\x04\xFF\xFF\xFF\x3F", "[\xFA", "@\x06", ";\x06", "o:\x06X\x00",
 "o:\x0AArray\x00", "S:\x09Pair\x07", "C:\x09Pair[\x00", "u:\x09Pair\x00", "U:\x09Pair0", "oi\x00",
 "U:\x0DRational[\x07i\x06i\x00", "#{"[\x06" * 1_000_000}0"].each { |body| show { Marshal.load("\x04\x08#{body}") } }
show { Marshal.load("\x04\x09i\x00") }

whole = Marshal.dump([Pair.new("é"), { a: 1.5 }, 2**70, /a/, 1..2, Time.utc(2000)])
p((0...whole.bytesize).map { |length| Marshal.load(whole.byteslice(0, length)) rescue $!.class }.uniq)

# A depth is a C int, and any below zero means no limit.
[-(2**31), -(2**62), 2**40].each do |depth|
  p Marshal.dump([[1]], depth)
rescue RangeError => e
  p e.class
end
