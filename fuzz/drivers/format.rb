# The input is a template for `format`.
ARGUMENTS = [
  [1, -2, 3, 4], [-(2**70), 2**64, -255], [1.5, -0.0, 1e300, 5e-324], [Float::NAN, -Float::INFINITY], [7, -3, 2.5],
  ["é", "\xFF", "12", :b], ["ab".encode("UTF-16LE"), "\xFF".b], [Rational(-1, 3), Rational(10**30, 7)], [nil, [1]],
  [{ a: 1, b: "é", c: -2.5 }]
].freeze

def exercise(bytes)
  attempt_each(ARGUMENTS) { |arguments| format(utf8(bytes), *arguments) } << attempt { format(bytes, 200, "é") }
end
