# frozen_string_literal: true

# How each thread rounds, how many digits it keeps, and which results raise.
class BigDecimal
  EXCEPTION_ALL = 0xff
  EXCEPTION_INFINITY = 0x1
  EXCEPTION_OVERFLOW = 0x1
  EXCEPTION_NaN = 0x2
  EXCEPTION_UNDERFLOW = 0x4
  EXCEPTION_ZERODIVIDE = 0x10

  ROUND_MODE = 0x100
  ROUND_UP = 1
  ROUND_DOWN = 2
  ROUND_HALF_UP = 3
  ROUND_HALF_DOWN = 4
  ROUND_CEILING = 5
  ROUND_FLOOR = 6
  ROUND_HALF_EVEN = 7

  Settings = Struct.new(:exceptions, :rounding, :limit)
  private_constant :Settings

  class Settings
    DEFAULT = new(0, ROUND_HALF_UP, 0).freeze
    ROUNDINGS = {
      up: ROUND_UP, down: ROUND_DOWN, truncate: ROUND_DOWN, half_up: ROUND_HALF_UP, default: ROUND_HALF_UP,
      half_down: ROUND_HALF_DOWN, half_even: ROUND_HALF_EVEN, banker: ROUND_HALF_EVEN, ceiling: ROUND_CEILING,
      ceil: ROUND_CEILING, floor: ROUND_FLOOR
    }.freeze
    HALVES = { "up" => ROUND_HALF_UP, "down" => ROUND_HALF_DOWN, "even" => ROUND_HALF_EVEN }.freeze

    class << self
      def current = (@has_changed && Thread.current[:"BigDecimal.settings"]) || DEFAULT

      def change(name, value)
        @has_changed = true
        (Thread.current[:"BigDecimal.settings"] ||= DEFAULT.dup)[name] = value
      end

      def keeping(name)
        before = current[name]
        yield
      ensure
        change(name, before)
      end

      # Raises for a result with this sign, if `exceptions` ask for that.
      def check(sign, exceptions = current.exceptions)
        if sign == SIGN_NaN && exceptions.anybits?(EXCEPTION_NaN)
          raise FloatDomainError, "Computation results in 'NaN' (Not a Number)"
        end
        return unless sign.abs == SIGN_POSITIVE_INFINITE && exceptions.anybits?(EXCEPTION_INFINITY)

        raise FloatDomainError, "Computation results in '#{"-" if sign < 0}Infinity'"
      end

      # The rounding mode that a constant, a Symbol or `{half: name}` stands for.
      def rounding(mode)
        case mode
        when Symbol then ROUNDINGS[mode] || raise(ArgumentError, "invalid rounding mode (#{mode})")
        when Hash
          return current.rounding if (half = mode[:half]).nil?

          HALVES[half.to_s.downcase] || raise(ArgumentError, "invalid rounding mode (#{half})")
        else ROUNDINGS.value?(mode = Read.integer(mode)) ? mode : raise(ArgumentError, "invalid rounding mode")
        end
      end
    end
  end

  class << self
    def mode(which, value = nil)
      raise TypeError, "wrong argument type #{which.class} (expected Integer)" unless which.is_a?(Integer)
      return exception_mode(which, value) if which.anybits?(EXCEPTION_ALL)
      raise ArgumentError, "first argument for BigDecimal.mode invalid" unless which == ROUND_MODE

      value.nil? ? Settings.current.rounding : Settings.change(:rounding, Settings.rounding(value))
    end

    def limit(digits = nil)
      before = Settings.current.limit
      return before if digits.nil?
      raise ArgumentError, "argument must be positive" if (digits = Read.integer(digits)) < 0

      Settings.change(:limit, digits)
      before
    end

    def save_exception_mode(&) = Settings.keeping(:exceptions, &)
    def save_rounding_mode(&) = Settings.keeping(:rounding, &)
    def save_limit(&) = Settings.keeping(:limit, &)

    private

    def exception_mode(which, raises)
      before = Settings.current.exceptions
      return before if raises.nil?
      raise ArgumentError, "second argument must be true or false" unless [true, false].include?(raises)

      which &= EXCEPTION_INFINITY | EXCEPTION_NaN | EXCEPTION_UNDERFLOW | EXCEPTION_ZERODIVIDE
      Settings.change(:exceptions, raises ? before | which : before & ~which)
    end
  end
end
