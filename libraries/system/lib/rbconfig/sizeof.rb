# frozen_string_literal: true

# The sizes and the ranges of C's types, on the 64-bit systems that Inlay runs on.
module RbConfig
  exact = [8, 16, 32, 64].flat_map { |bits| [["int#{bits}_t", bits / 8], ["uint#{bits}_t", bits / 8]] }
  typedefs = %w[off_t time_t clock_t size_t ssize_t ptrdiff_t dev_t intptr_t uintptr_t intmax_t]
  words = ["long", "long long", "void*", "double", *typedefs].to_h { |name| [name, 8] }
  SIZEOF = { "_Bool" => 1, "short" => 2, "int" => 4, "float" => 4, "wchar_t" => 4, **exact.to_h, **words }.freeze

  signed = ->(name, bits) { { "#{name}_MIN" => -(2**(bits - 1)), "#{name}_MAX" => (2**(bits - 1)) - 1 } }
  both = { "SHRT" => 16, "INT" => 32, "LONG" => 64, "LLONG" => 64, "INTMAX" => 64, "INTPTR" => 64 }
  both.update([8, 16, 32, 64].to_h { |bits| ["INT#{bits}", bits] })
  LIMITS = {
    **signed["FIXNUM", 63], **signed["SCHAR", 8], **signed["PTRDIFF", 64],
    "UCHAR_MAX" => 255, "SIZE_MAX" => (2**64) - 1,
    **(RUBY_PLATFORM.start_with?("x86_64") ? signed["CHAR", 8] : { "CHAR_MIN" => 0, "CHAR_MAX" => 255 }),
    **both.map { |name, bits| signed[name, bits].merge("U#{name}_MAX" => (2**bits) - 1) }.inject(:merge),
    "FLT_RADIX" => Float::RADIX, "DBL_MANT_DIG" => Float::MANT_DIG, "DBL_DIG" => Float::DIG,
    "DBL_EPSILON" => Float::EPSILON, "DBL_MIN" => Float::MIN, "DBL_MAX" => Float::MAX,
    "DBL_MIN_EXP" => Float::MIN_EXP, "DBL_MAX_EXP" => Float::MAX_EXP,
    "FLT_MIN" => 2.0**-126, "FLT_MAX" => (2 - (2.0**-23)) * (2.0**127), "FLT_EPSILON" => 2.0**-23
  }.freeze
end
