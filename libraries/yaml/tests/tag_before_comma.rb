# A tag that touches a comma, in a text whose error comes on a later line.
require "yaml"

p YAML.unsafe_load("[!a, b,\n c]")
["[!a, b,\n c:]", "[!a,\n\n c:, !b,]", "{!a, b,\n 'c"].each do |text|
  YAML.parse(text)
rescue Psych::SyntaxError => e
  p [e.line, e.problem]
end
