require "stringio"

def reading(text)
  IO.pipe do |reader, writer|
    writer.write(text)
    writer.close
    reader.set_encoding("utf-8", universal_newline: true)
    p yield reader
  end
end

reading("a\rb\r\nc\n\rd\r", &:readlines)
reading("a\rb\r\nc") { |reader| reader.readlines(chomp: true) }
reading("ab\r\ncd") { |reader| reader.readlines(3) }
reading("a\rb,c") { |reader| reader.readlines(",") }
reading("#{"a" * 8191}\r\nb") { |reader| reader.readlines.map(&:size) }

text = StringIO.new("a\n")
text.lineno = (2**63) - 1
p text.gets
