# The input is JSON text, and also a string to write as JSON.
require "json"

LENIENT = { allow_nan: true, allow_trailing_comma: true, max_nesting: false, symbolize_names: true, freeze: true }.freeze

def exercise(bytes)
  text = utf8(bytes)
  expect_same(text, JSON.parse(JSON.generate(text, ascii_only: true, script_safe: true))) if text.valid_encoding?
  [attempt { round_trip(JSON.parse(text)) }, attempt { JSON.generate(JSON.parse(bytes, LENIENT), allow_nan: true) }]
end

def round_trip(value)
  [JSON.generate(value), JSON.pretty_generate(value)].each { |text| expect_same(value, JSON.parse(text)) }
end
