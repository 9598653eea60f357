# A plain key may have 1024 characters, however many bytes they take.
require "yaml"

begin
  p YAML.load("#{"я" * 520}: 1").keys.first.size
rescue Psych::SyntaxError => e
  p e.class
end

long = "я$ " * 300
texts = ["a: é\n#{long}z: ü$\né: 1", "{\"#{long}\\n\": é, ñ: 2}", "- &a !!str '#{long}''': [é]", "é: #{long}#{long}:x"]
texts.each { |text| puts YAML.load(text, aliases: true).inspect.gsub(long, "LONG") }
begin
  YAML.load("a: 1\n#{"я" * 1030}: 1")
rescue Psych::SyntaxError => e
  puts e.message
end
