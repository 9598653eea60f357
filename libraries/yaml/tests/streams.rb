# Documents are written as they end, and read as they come.
require "stringio"
require "yaml"

output = StringIO.new
emitter = Psych::Emitter.new(output)
emitter.start_stream(Psych::Parser::UTF8)
emitter.start_document([], [], false)
emitter.scalar("a", nil, nil, true, false, Psych::Nodes::Scalar::PLAIN)
emitter.end_document(false)
p output.string

seen = []
begin
  YAML.load_stream("--- a\n--- b\n#{"# filler\n" * 5000}\x01") { |document| seen << document }
rescue Psych::SyntaxError
  p seen
end

p YAML.dump_stream("a", [1], "kept\n\n", nil, { "é" => "😀" }, "kept\n\n")
p YAML.parse_stream("a\n...\n%YAML 1.1\n---\nb\n--- |+\n c\n\n...\n%TAG !x! y\n--- d\n").to_yaml
stream = YAML.parse_stream("a\n--- b\n--- |+\n c\n\n")
stream.children.each do |document|
  document.implicit = document.implicit_end = true
  document.version = [1, 1] if document.root.value == "b"
end
p stream.to_yaml
