# The String methods that yield. All but each_byte walk the text as it was when they were called.
class String
  def each_byte
    return __enum(:each_byte) { __bytesize } unless block_given?

    index = 0
    while (byte = __getbyte(index))
      yield byte
      index += 1
    end
    self
  end

  def bytes(&block)
    block_given? ? __each_byte(&block) : __bytes
  end

  def each_char
    return __enum(:each_char) { length } unless block_given?

    text = __copy
    offset = 0
    while (char = text.__char_at_byte(offset))
      offset += char.__bytesize
      yield char
    end
    self
  end

  alias __each_byte each_byte
  alias __each_char each_char

  def chars(&block)
    block_given? ? __each_char(&block) : __chars
  end

  def each_codepoint
    return __enum(:each_codepoint) { length } unless block_given?

    __each_char { |char| yield char.__code_point }
  end

  def codepoints
    block_given? ? __each_char { |char| yield char.__code_point } : __code_points
  end

  def each_grapheme_cluster(&block)
    return __enum(:each_grapheme_cluster) { __len(__grapheme_clusters) } unless block_given?

    __yield_each(__grapheme_clusters, &block)
  end

  def grapheme_clusters(&block)
    block_given? ? __yield_each(__grapheme_clusters, &block) : __grapheme_clusters
  end

  def each_line(separator = $/, chomp: false, &block)
    return __enum(:each_line, separator, chomp: chomp) unless block_given?

    __each_line(__line_separator(separator), chomp, &block)
  end

  def lines(separator = $/, chomp: false, &block)
    separator = __line_separator(separator)
    block_given? ? __each_line(separator, chomp, &block) : __lines(separator, chomp)
  end

  def __each_line(separator, chomp, &block)
    text = __copy
    offset = 0
    while offset
      lines, offset = text.__some_lines(separator, chomp, offset)
      __yield_each(lines, &block)
    end
    self
  end

  def __yield_each(pieces)
    index = 0
    while index < __len(pieces)
      yield __at(pieces, index)
      index += 1
    end
    self
  end
end
