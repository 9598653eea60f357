# frozen_string_literal: true

# Bytes as text: in lines (RFC 2045), strictly on one line (RFC 4648), or with the alphabet for URLs.
module Base64
  # The release of Ruby's own library whose behaviour this one has.
  VERSION = "0.3.0"

  module_function

  def encode64(bytes) = [bytes].pack("m")
  def decode64(text) = text.unpack1("m")
  def strict_encode64(bytes) = [bytes].pack("m0")
  def strict_decode64(text) = text.unpack1("m0")

  def urlsafe_encode64(bytes, padding: true)
    text = Base64.strict_encode64(bytes).tr("+/", "-_")
    padding ? text : text.delete("=")
  end

  # The padding may be left out, but not in part.
  def urlsafe_decode64(text)
    padding = text.end_with?("=") ? "" : "=" * (-text.length % 4)
    Base64.strict_decode64(text.tr("-_", "+/") + padding)
  end
end
