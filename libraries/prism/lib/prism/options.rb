module Prism
  # A scope around the source, whose locals it can see and whose arguments it can forward.
  class Scope
    attr_reader :locals, :forwarding

    def initialize(locals, forwarding)
      @locals = locals
      @forwarding = forwarding
    end
  end

  # Checks the keywords of `Prism.parse`, and turns them into the parser's numbers.
  module Options
    KEYWORDS = %i[
      command_line encoding filepath freeze frozen_string_literal line main_script partial_script scopes version
    ].freeze
    VERSIONS = { "3.3" => 1, "3.4" => 2, "3.5" => 3, "4.0" => 3, "4.1" => 4, "latest" => 4, "current" => 3 }.freeze
    COMMAND_LINE = { "a" => 1, "e" => 2, "l" => 4, "n" => 8, "p" => 16, "x" => 32 }.freeze
    FORWARDING = { "*": 1, "**": 2, "&": 4, "...": 8 }.freeze

    class << self
      def pack(options, tokens)
        unknown = options.keys - KEYWORDS
        raise ArgumentError, "unknown keyword: #{unknown.first}" if unknown.any?

        encoding = options[:encoding]
        {
          tokens:, filepath: expect(options[:filepath] || "", String), line: line(options[:line] || 1),
          encoding: encoding ? Encoding.find(encoding).name : "", encoding_locked: encoding == false,
          frozen_string_literal: { nil => 0, false => -1 }.fetch(options[:frozen_string_literal], 1),
          command_line: command_line(options[:command_line] || ""), version: version(options[:version] || "current"),
          main_script: options[:main_script] || false, partial_script: options[:partial_script] || false,
          scopes: options[:scopes] ? scopes(options[:scopes]) : []
        }
      end

      def expect(value, kind, wanted = kind)
        raise TypeError, "wrong argument type #{value.class} (expected #{wanted})" unless value.is_a?(kind)

        value
      end

      private

      def line(number)
        number = expect(number, Numeric, Integer).to_int
        raise RangeError, "integer #{number} too big to convert to 'int'" if number.bit_length > 31

        number
      end

      def command_line(letters)
        expect(letters, String).chars.uniq.sum do |letter|
          COMMAND_LINE.fetch(letter) { raise ArgumentError, "invalid command line flag: '#{letter}'" }
        end
      end

      def version(name)
        VERSIONS.fetch(expect(name, String)[/\A\d\.\d(?=\z|\.)/] || name) do
          raise ArgumentError, "invalid version: #{name}"
        end
      end

      def scopes(list)
        expect(list, Array).map do |scope|
          scope = Scope.new(expect(scope, Array, "Array or Prism::Scope"), []) unless scope.is_a?(Scope)
          forwarding = expect(scope.forwarding, Array).uniq.sum do |name|
            FORWARDING.fetch(expect(name, Symbol)) { raise ArgumentError, "invalid forwarding value: #{name}" }
          end
          [forwarding, *expect(scope.locals, Array).map { |name| expect(name, Symbol).name }]
        end
      end
    end
  end
  private_constant :Options
end
