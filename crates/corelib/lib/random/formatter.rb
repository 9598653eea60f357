# frozen_string_literal: true

class Random
  # Random text in common formats, for anything that has `bytes(count)`.
  module Formatter
    ALPHANUMERIC = [*"A".."Z", *"a".."z", *"0".."9"].freeze

    # A number below `limit` or within it, or else a Float below one.
    def random_number(limit = 0) = (draw(limit) if limit) || unit_float

    def rand(limit = (unlimited = true))
      return unit_float if unlimited

      (draw(limit) if limit) || raise(ArgumentError, "invalid argument - #{limit}")
    end

    def random_bytes(count = nil) = gen_random(count ? count.to_int : 16)
    def hex(count = nil) = random_bytes(count).unpack1("H*")
    def base64(count = nil) = [random_bytes(count)].pack("m0")

    def urlsafe_base64(count = nil, padding = false)
      text = base64(count).tr("+/", "-_")
      padding ? text : text.delete("=")
    end

    def uuid = write_uuid(random_bytes(16), 4)
    alias uuid_v4 uuid

    # A UUID that starts with the time in milliseconds, and then up to twelve bits of their fraction.
    def uuid_v7(extra_timestamp_bits: 0)
      bits = Integer(extra_timestamp_bits)
      raise ArgumentError, "extra_timestamp_bits must be in 0..12" unless bits.between?(0, 12)

      milliseconds, nanoseconds = Process.clock_gettime(Process::CLOCK_REALTIME, :nanosecond).divmod(1_000_000)
      chance, tail = random_bytes(10).unpack("na8")
      fraction = ((nanoseconds << bits) / 1_000_000) << (12 - bits)
      write_uuid([(milliseconds << 16) | fraction | (chance & (0xfff >> bits)), tail].pack("Q>a8"), 7)
    end

    def alphanumeric(count = nil, chars: ALPHANUMERIC) = choose(chars, count.nil? ? 16 : count)

    private

    def gen_random(count) = bytes(count)

    def unit_float = (bytes(8).unpack1("Q>") >> 11).fdiv(1 << 53)

    def draw(limit)
      case limit
      when Range then draw_within(limit)
      when Float then unit_float * limit if finite(limit) > 0
      else
        count = Integer.try_convert(limit) || raise(ArgumentError, "invalid argument - #{limit}")
        draw_below(count) if count > 0
      end
    end

    def draw_within(range)
      raise Errno::EDOM if range.begin.nil? || range.end.nil?
      raise ArgumentError, "invalid argument - #{range}" unless range.end.respond_to?(:-)

      width = range.end - range.begin
      offset = width.is_a?(Integer) ? draw(range.exclude_end? ? width : width + 1) : draw(width.to_f)
      offset ||= 0.0 if width == 0 && !range.exclude_end?
      range.begin + offset if offset
    end

    def draw_below(count)
      bits = (count - 1).bit_length
      loop do
        number = bytes((bits + 7) / 8).unpack1("H*").to_i(16) & ((1 << bits) - 1)
        return number if number < count
      end
    end

    def finite(float) = float.finite? ? float : raise(Errno::EDOM)

    def write_uuid(bytes, version)
      bytes.setbyte(6, (bytes.getbyte(6) & 0x0f) | (version << 4))
      bytes.setbyte(8, (bytes.getbyte(8) & 0x3f) | 0x80)
      bytes.unpack("H8H4H4H4H12").join("-")
    end

    # Each number that is drawn gives as many choices as fit in 32 bits.
    def choose(source, count)
      raise ArgumentError, "count must be a number: #{count.inspect}" unless count.is_a?(Numeric)
      raise ArgumentError, "there is nothing to choose from" if source.empty?
      return Array.new(count, source[0]).join if source.size == 1

      batch = (2..).find { |size| source.size**size > 2**32 } - 1
      text = +""
      count.step(1, -batch) do |left|
        digits = random_number(source.size**batch).digits(source.size)
        [left, batch].min.times { |place| text << source[digits[place] || 0].to_s }
      end
      text
    end
  end

  include Formatter
  extend Formatter
end
