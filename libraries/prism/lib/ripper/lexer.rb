require "ripper/core"

class Ripper
  def self.tokenize(source, *place, **options) = Lexer.new(source, *place).tokenize(**options)
  def self.lex(source, *place, **options) = Lexer.new(source, *place).lex(**options)

  %i[slice token_match].each do |name|
    define_singleton_method(name) { |*| raise NotImplementedError, "Ripper.#{name} is not built" }
  end

  # The tokens of a source, in the order of its text.
  class Lexer < Ripper
    # The lexer's state after a token: some of the `EXPR_` bits.
    class State
      attr_reader :to_int, :to_s
      alias to_i to_int

      def initialize(bits)
        @to_int = bits
        @to_s = Ripper.lex_state_name(bits)
        freeze
      end

      def inspect = to_s
      def pretty_print(printer) = printer.text(to_s)
      def ==(other) = other.is_a?(State) ? to_int == other.to_int : to_int == other
      def &(other) = State.new(to_int & other.to_int)
      def |(other) = State.new(to_int | other.to_int)
      def allbits?(bits) = to_int.allbits?(bits)
      def anybits?(bits) = to_int.anybits?(bits)
      def nobits?(bits) = to_int.nobits?(bits)
      def [](key) = { 0 => to_int, to_int:, 1 => to_s, event: to_s }[key]
    end

    class Elem
      FIELDS = %i[pos event tok state message].freeze
      private_constant :FIELDS
      attr_accessor(*FIELDS)

      def initialize(pos, event, tok, state, message = nil)
        @pos = pos
        @event = event
        @tok = tok
        @state = state.is_a?(State) ? state : State.new(state)
        @message = message
      end

      def to_a = [pos, event, tok, state, *message]

      def [](key)
        (key.is_a?(Integer) ? FIELDS[key] : FIELDS.find { |field| field == key })&.then { |field| public_send(field) }
      end

      def inspect = "#<#{self.class}: #{event}@#{pos.join(":")}:#{state}: #{tok.inspect}#{": #{message}" if message}>"
      alias to_s inspect
      def pretty_print(printer) = printer.text(inspect)
    end

    attr_reader :errors

    def tokenize(**options) = parse(**options).map(&:tok)
    def lex(**options) = parse(**options).map(&:to_a)

    # With each error just ahead of the token that it is at.
    def scan
      all = parse.then { |tokens| errors + tokens }
      errors.empty? ? all : all.sort_by { |elem| [*elem.pos, elem.message ? 0 : 1] }
    end

    def parse(raise_errors: false)
      @errors = elems(scanner.errors)
      raise SyntaxError, @errors.map(&:message).join(" ;") if raise_errors && @errors.any?

      elems(scanner.tokens)
    end

    private

    def elems(tokens)
      states = Hash.new { |known, bits| known[bits] = State.new(bits) }
      tokens.map do |token|
        Elem.new([token.line, token.column], token.event, token.text.dup, states[token.state], token.message)
      end
    end
  end
end
