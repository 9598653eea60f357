# What the conversions refuse, and what they let pass.
failing = Object.new
def failing.to_int = raise(IOError)

[
  -> { Integer("777", "8") }, -> { Integer("777", 8.5) }, -> { Rational(failing) },
  -> { Complex("1".encode("UTF-16LE"), exception: false) }, -> { SystemCallError.new("path", 2.9).class },
  -> { Complex.method(:rect) == Complex.method(:rectangular) }
].each do |conversion|
  p conversion.call
rescue TypeError, EncodingError => e
  p e
end
