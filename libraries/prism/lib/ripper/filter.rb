require "ripper/lexer"

class Ripper
  # Folds a value over the tokens, by a subclass's method for each event or else by `on_default`.
  class Filter
    def initialize(source, filename = "-", lineno = 1)
      @__lexer = Lexer.new(source, filename, lineno)
      @__token = nil
    end

    def filename = @__lexer.filename
    def lineno = @__token&.pos&.first
    def column = @__token&.pos&.last
    def state = @__token&.state

    def parse(initial = nil)
      @__lexer.parse.inject(initial) do |data, token|
        @__token = token
        if respond_to?(token.event, true)
          __send__(token.event, token.tok, data)
        else
          on_default(token.event, token.tok, data)
        end
      end
    end

    private

    def on_default(_event, _text, data) = data
  end
end
