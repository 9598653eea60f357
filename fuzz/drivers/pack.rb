# The input's first line is a template, and the rest is data.
ITEMS = [[1, -2, 300, 2**40], [2**70, 0x7FFFFFFF, 0], [1.5, Float::NAN, 1e300], ["é\0 b", "", "0101f", "a" * 70], [nil, 1, "x"]].freeze

def exercise(bytes)
  template, _, data = bytes.partition("\n")
  %w[m m0 M u H* B*].each { |armor| expect_same(data, round_trip(data, armor)) }
  [
    attempt { data.unpack(template).then { |items| [items, attempt { items.pack(template) }] } },
    attempt { data.unpack1(template, offset: data.size / 2) },
    attempt { data.chars.pack(template, buffer: data.dup) },
    attempt_each(ITEMS) { |items| items.pack(template) }
  ]
end

def round_trip(data, armor)
  armor.end_with?("*") ? data.unpack(armor).pack(armor) : [data].pack(armor).unpack1(armor).to_s
end
