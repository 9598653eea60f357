# The input is YAML text, and also a string to write as YAML.
require "date"
require "yaml"

Pair = Struct.new(:a, :b)

def exercise(bytes)
  text = utf8(bytes)
  [
    attempt { YAML.parse_stream(text).to_yaml },
    attempt { YAML.unsafe_load(text).then { |value| [value.inspect, attempt { YAML.dump(value) }] } },
    attempt { YAML.dump([text, { text => bytes }]) }
  ]
end
