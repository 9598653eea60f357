# Integer() and Float() are strict, where to_i and to_f are lenient.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

show { [" 42 ", "-0x1f", "0b11", "017", "1_000", "9" * 20].map { Integer(it) } << Integer("z", 36) << Integer(3.9) }
show { ["", "1__0", "0x", "12a", "1.5", "08", nil].map { Integer(it, exception: false) } }
show { Integer("12a") }
show { Integer(nil) }
show { Integer(1, 2) }
show { ["1.5", " -1e3 ", "1_0.2_5", ".5", "1.", "0x1p4"].map { Float(it) } }
show { ["", "1e", "1._5", "abc", "1.5x"].map { Float(it, exception: false) } }
show { ["12abc".to_i, "0x1f".to_i(16), "1__2".to_i, "-".to_i, "1.5e3x".to_f, "1e".to_f, "x".to_f] }
