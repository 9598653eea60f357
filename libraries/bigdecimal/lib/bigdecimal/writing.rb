# frozen_string_literal: true

# A BigDecimal as text.
class BigDecimal
  # The format has any of: `+` or a space to put before a positive number, how many digits to group, and `F` for no
  # exponent.
  def to_s(format = nil)
    plus, group, is_plain = __read_format(format)
    sign = @sign < 0 ? "-" : plus
    (nan? ? +"NaN" : sign + __magnitude_text(group, is_plain)).force_encoding(Encoding::US_ASCII)
  end

  alias __to_s to_s
  def inspect = __to_s

  def _dump(_depth = nil) = "#{__stored_digits}:#{__to_s}".b
  def split = [@sign <=> 0, finite? ? @digits.abs.to_s : abs.__to_s, 10, exponent]

  def __read_format(format)
    return ["", 0, !format.nil?] if format.nil? || "F".eql?(format)
    return [format[/\A[+ ]?/], format[/\d+/].to_i, format.match?(/f/i)] if format.is_a?(String)
    raise ArgumentError, "argument must be positive" if (group = Read.integer(format)) <= 0

    ["", group, false]
  end

  def __magnitude_text(group, is_plain)
    return zero? ? "0.0" : "Infinity" unless __ordinary?

    is_plain ? __without_exponent(group) : "0.#{__grouped(@digits.abs.to_s, group)}e#{exponent}"
  end

  def __grouped(text, group)
    group == 0 || group >= text.size ? text : (0...text.size).step(group).map { |start| text[start, group] }.join(" ")
  end

  def __without_exponent(group)
    digits = @digits.abs.to_s
    whole = exponent > 0 ? digits[0, exponent].ljust(exponent, "0") : "0"
    fraction = @power < 0 ? digits[[exponent, 0].max..].rjust(-@power, "0") : "0"
    "#{group == 0 ? whole : __grouped(whole.reverse, group).reverse}.#{__grouped(fraction, group)}"
  end
end
