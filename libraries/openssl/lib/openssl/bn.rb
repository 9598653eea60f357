# frozen_string_literal: true

require "openssl/native"

module OpenSSL
  class BNError < OpenSSLError; end

  # An integer, as keys and certificates give them. Its arithmetic is Integer's, and does not take constant time.
  class BN
    include Comparable

    def self.rand(bits, fill = 0, odd = false)
      number = ::Random.urandom((bits + 7) / 8).unpack1("H*").to_i(16) >> (-bits % 8)
      number |= ((2 << fill) - 1) << (bits - 1 - fill) unless fill.negative?
      new(odd ? number | 1 : number)
    end

    # In base 2, a string is the number's bytes. In base 0, they follow their count and have a sign bit.
    def initialize(number, base = 10)
      @number = number.is_a?(Integer) || number.is_a?(BN) ? number.to_i : parse(Native.bytes(number), base)
    end

    def to_i = @number
    alias to_int to_i
    def to_bn = self
    def inspect = Kernel.instance_method(:to_s).bind_call(self)

    def to_s(base = 10)
      hex = @number.abs.to_s(16).upcase.rjust(num_bytes * 2, "0")
      case base
      when 0 then to_mpi
      when 2 then zero? ? "".b : [hex].pack("H*")
      when 10 then @number.to_s
      when 16 then negative? ? "-#{hex}" : hex
      else raise ArgumentError, "invalid radix: #{base}"
      end
    end

    def num_bits = @number.abs.bit_length
    def num_bytes = (num_bits + 7) / 8
    def zero? = @number.zero?
    def one? = @number == 1
    def odd? = @number.odd?
    def negative? = @number.negative?
    def bit_set?(index) = @number.abs[index] == 1

    def <=>(other) = @number <=> integer(other)
    alias cmp <=>
    def ucmp(other) = @number.abs <=> integer(other).abs
    def ==(other) = (other.is_a?(BN) || other.is_a?(Integer)) && @number == other.to_i
    alias === ==
    def eql?(other) = other.is_a?(BN) && self == other
    def hash = [BN, @number].hash
    def coerce(other) = [other, other.is_a?(String) ? to_s : integer(other).then { @number }]

    %i[+ - * ** gcd].each { |name| define_method(name) { |other| BN.new(@number.public_send(name, integer(other))) } }
    def -@ = BN.new(-@number)
    def +@ = dup
    def abs = BN.new(@number.abs)
    def sqr = self * self
    def <<(other) = BN.new(@number << other)
    def >>(other) = BN.new((@number.abs >> other) * (@number <=> 0))
    def %(other) = BN.new(@number.remainder(modulus(other)))
    def /(other) = [BN.new((self - (self % other)).to_i / integer(other)), self % other]

    def mod_add(other, by) = BN.new((@number + integer(other)) % modulus(by))
    def mod_sub(other, by) = BN.new((@number - integer(other)) % modulus(by))
    def mod_mul(other, by) = BN.new((@number * integer(other)) % modulus(by))
    def mod_sqr(by) = mod_mul(self, by)
    def mod_exp(other, by) = BN.new(@number.pow(integer(other), modulus(by)))

    def mod_inverse(by)
      rests = [modulus(by), @number % modulus(by)]
      factors = [0, 1]
      until rests.last.zero?
        quotient = rests.first / rests.last
        rests, factors = [rests, factors].map { |before, last| [last, before - (quotient * last)] }
      end
      rests.first == 1 ? BN.new(factors.first % modulus(by)) : raise(BNError, "no inverse")
    end

    private

    def integer(other)
      other.is_a?(Integer) || other.is_a?(BN) ? other.to_i : raise(TypeError, "Cannot convert into OpenSSL::BN")
    end

    def modulus(other) = integer(other).abs.nonzero? || raise(BNError, "div by zero")

    def parse(text, base)
      case base
      when 0 then parse_mpi(text)
      when 2 then text.unpack1("H*").to_i(16)
      when 10, 16 then (text[base == 10 ? /\A-?\d+/ : /\A-?\h+/] || raise(BNError, "invalid number")).to_i(base)
      else raise ArgumentError, "invalid radix: #{base}"
      end
    end

    def parse_mpi(text)
      length, hex = text.unpack("NH*")
      raise BNError, "encoding error" unless length == text.bytesize - 4

      sign = 1 << ((length * 8) - 1)
      hex.to_i(16).anybits?(sign) ? sign - hex.to_i(16) : hex.to_i(16)
    end

    def to_mpi
      length = zero? ? 0 : (num_bits / 8) + 1
      bytes = to_s(2).rjust(length, "\0")
      bytes.setbyte(0, bytes.getbyte(0) | 0x80) if negative?
      [length, bytes].pack("Na*")
    end
  end
end

class Integer
  def to_bn = OpenSSL::BN.new(self)
end
