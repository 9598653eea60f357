# The ends of a subclass's pipe go through its `initialize`.
class Labelled < IO
  attr_reader :label

  def initialize(_number, mode)
    super
    @label = "mode #{mode}"
  end
end

Labelled.pipe do |reader, writer|
  GC.start
  writer << "through"
  p [reader.label, writer.label, writer.sync, reader.readpartial(10)]
  writer.close
  p reader.read
end
