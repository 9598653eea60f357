class Recorder
  def calls = @calls ||= []
  def write(*parts) = calls << parts
end

class NarrowRecorder < Recorder
  def write(part) = super # rubocop:disable Lint/UselessMethodDefinition
end

[Recorder.new, NarrowRecorder.new].each do |recorder|
  $stdout = recorder
  puts "a", 1, "b\n"
  p :c
  $stdout = STDOUT
  p recorder.calls
end

# Standard output need have only `write`.
sink = Object.new
def sink.write(text) = STDOUT.write("<#{text}>")
$stdout = sink
putc "ab"
putc 322
$stdout = STDOUT
