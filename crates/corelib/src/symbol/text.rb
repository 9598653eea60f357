# The Symbol methods that are those of its name.
class Symbol
  def [](...) = __text.[](...)
  alias slice []

  def =~(other) = __text =~ other
  def match(...) = __text.match(...)
  def match?(...) = __text.match?(...)
  def start_with?(...) = __text.start_with?(...)
  def end_with?(...) = __text.end_with?(...)
  def encoding = __text.encoding

  def upcase(...) = __text.upcase(...).to_sym
  def downcase(...) = __text.downcase(...).to_sym
  def capitalize(...) = __text.capitalize(...).to_sym
  def swapcase(...) = __text.swapcase(...).to_sym

  def succ = __text.succ.to_sym
  alias next succ

  def casecmp(other)
    __text.casecmp(other.__text) if Symbol === other
  end

  def casecmp?(other)
    __text.casecmp?(other.__text) if Symbol === other
  end
end
