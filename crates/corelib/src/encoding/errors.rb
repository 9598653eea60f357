# What the exceptions of a conversion tell about the step that failed.
class Encoding::UndefinedConversionError
  def source_encoding = @source
  def source_encoding_name = @source&.name
  def destination_encoding = @destination
  def destination_encoding_name = @destination&.name
  def error_char = @character
end

class Encoding::InvalidByteSequenceError
  def source_encoding = @source
  def source_encoding_name = @source&.name
  def destination_encoding = @destination
  def destination_encoding_name = @destination&.name
  def error_bytes = @bytes
  def readagain_bytes = @read_ahead
  def incomplete_input? = @incomplete
end
