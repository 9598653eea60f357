# The numbers, and Time.
each_call "Integer",
          "to_s and to_i" => ->(i) { i.to_s.to_i + i.to_s(16).hex },
          "Integer()" => ->(i) { Integer("#{i}", 10) },
          "divmod" => ->(i) { i.divmod(7) },
          "gcd and lcm" => ->(i) { (i * 7919).gcd(123_456) + i.lcm(360) },
          "pow" => ->(i) { i.pow(65_537, 1_000_003) + (i**3) },
          "digits" => ->(i) { (i * 7919).digits },
          "sqrt and bit_length" => ->(i) { Integer.sqrt(i * 7919) + i.bit_length },
          "round" => ->(i) { i.round(-2) + i.floor(-1) },
          "clamp" => ->(i) { i.clamp(5, 10) + i.clamp(..7) },
          "64-bit mixing" => ->(i) { (((i * 0x9E3779B97F4A7C15) & 0xFFFFFFFFFFFFFFFF) ^ (i << 40)) >> 7 },
          "128-bit modulus" => ->(i) { ((i + (2**61)) * 6_364_136_223_846_793_005) % ((2**64) - 59) },
          "rand" => ->(_) { rand(100).class },
          "rand in a range" => ->(_) { rand(1..6).class && rand.class }

on "Big integer", ->(size) { [7**(size * 10), (3**(size * 9)) + 1] },
   "+" => ->((a, b)) { a + b },
   "* small" => ->((a, _)) { a * 12_345 },
   "*" => ->((a, b)) { a * b },
   "/" => ->((a, b)) { a / b },
   "% small" => ->((a, _)) { a % 12_345 },
   "gcd" => ->((a, b)) { a.gcd(b) },
   "shifts and &" => ->((a, b)) { (a << 3) & (b >> 3) },
   "to_s and to_i" => ->((a, _)) { a.to_s.to_i },
   "hex" => ->((a, _)) { a.to_s(16).hex },
   "pow with a modulus" => ->((a, _)) { 3.pow(a, (2**521) - 1) }

each_call "Float",
          "to_s and to_f" => ->(i) { (i / 7.0).to_s.to_f },
          "Float()" => ->(i) { Float("#{i}.25") },
          "round(2)" => ->(i) { (i / 7.0).round(2) },
          "floor(1) and ceil" => ->(i) { (i / 7.0).floor(1) + (i / 7.0).ceil },
          "divmod" => ->(i) { (i / 7.0).divmod(2) },
          "Math" => ->(i) { (Math.sin(i) + Math.log(i) + Math.exp(-i) + Math.hypot(i, 2) + (i**0.3)).round(6) },
          "to_r and rationalize" => ->(i) { (i / 8.0).to_r + (i / 7.0).rationalize(0.01) }

third = Rational(1, 3)
each_call "Rational",
          "arithmetic" => ->(i) { ((Rational(i, 7) + third) * third) - 1 },
          "comparison" => ->(i) { Rational(i, 7) < third },
          "round and to_f" => ->(i) { Rational(i, 7).round(2).to_f },
          "to_s and to_r" => ->(i) { Rational(i, 7).to_s.to_r }

unit = Complex(0.5, 0.25)
each_call "Complex",
          "arithmetic" => ->(i) { (Complex(i, 1.5) * unit) + unit },
          "division and abs" => ->(i) { (Complex(i, 1.5) / unit).abs }

epoch = Time.utc(2020, 1, 1)
each_call "Time",
          "now" => ->(_) { Time.now.class },
          "at" => ->(i) { Time.at(i * 1000).to_i },
          "utc" => ->(i) { Time.utc(2020, 1 + (i % 12), 3, 4, 5, 6) },
          "local" => ->(i) { Time.local(2020, 1 + (i % 12), 3).to_i },
          "arithmetic" => ->(i) { (epoch + i) - epoch },
          "plus a float" => ->(i) { (epoch + (i / 3.0)).to_f },
          "fields" => ->(i) { (epoch + i).then { [it.year, it.month, it.day, it.hour, it.wday] } },
          "comparison" => ->(i) { epoch + i > epoch },
          "strftime" => ->(i) { (epoch + i).strftime("%Y-%m-%d %H:%M:%S %z") },
          "iso8601 and to_s" => ->(i) { (epoch + i).then { it.iso8601 + it.to_s } },
          "new from text" => ->(_) { Time.new("2020-03-04 05:06:07 +01:00") }

each_call "Formats",
          "%e and %g" => ->(i) { format("%.3e %g", i / 7.0, i * 1e5) },
          "Integer#to_s(2)" => ->(i) { (i * 7919).to_s(2).count("1") },
          "thousands" => ->(i) { (i * 7919).to_s.reverse.scan(/\d{1,3}/).join(",").reverse },
          "Complex#to_s" => ->(i) { Complex(i, 2).to_s },
          "Time#round and inspect" => ->(i) { Time.at(i, 123_456, :usec, in: "Z").round(3).inspect },
          "Time#getlocal" => ->(i) { (epoch + i).getlocal("+09:00").hour },
          "Random#bytes" => ->(i) { Random.new(i).bytes(4) if i % 10 == 0 }
