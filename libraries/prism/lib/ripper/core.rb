require "prism"

# Calls a subclass's `on_…` method for each token. The parser's own events are not built, but for its errors.
class Ripper
  Version = "0.1.0"

  STATE_NAMES = %w[BEG END ENDARG ENDFN ARG CMDARG MID FNAME DOT CLASS LABEL LABELED FITEM].freeze
  private_constant :STATE_NAMES
  STATE_NAMES.each_with_index { |name, bit| const_set("EXPR_#{name}", 1 << bit) }
  EXPR_NONE = 0
  EXPR_VALUE = EXPR_BEG
  EXPR_BEG_ANY = EXPR_BEG | EXPR_MID | EXPR_CLASS
  EXPR_ARG_ANY = EXPR_ARG | EXPR_CMDARG
  EXPR_END_ANY = EXPR_END | EXPR_ENDARG | EXPR_ENDFN

  SCANNER_EVENTS = %i[
    CHAR __end__ backref backtick comma comment const cvar embdoc embdoc_beg embdoc_end embexpr_beg embexpr_end embvar
    float gvar heredoc_beg heredoc_end ident ignored_nl imaginary int ivar kw label label_end lbrace lbracket lparen nl
    op period qsymbols_beg qwords_beg rational rbrace rbracket regexp_beg regexp_end rparen semicolon sp symbeg
    symbols_beg tlambda tlambeg tstring_beg tstring_content tstring_end words_beg words_sep ignored_sp
  ].freeze
  SCANNER_EVENT_TABLE = SCANNER_EVENTS.to_h { |event| [event, 1] }.freeze

  class << self
    def parse(source, *place) = new(source, *place).parse

    def lex_state_name(state)
      names = STATE_NAMES.select.with_index { |_, bit| state[bit] == 1 }
      names.empty? ? "NONE" : names.join("|")
    end

    def const_missing(name)
      return super unless name in :EVENTS | :PARSER_EVENTS | :PARSER_EVENT_TABLE | :SexpBuilder | :SexpBuilderPP

      raise NotImplementedError, "Ripper's parser events are not built: use Ripper.sexp or Prism"
    end
  end

  attr_reader :filename

  def initialize(source, filename = nil, lineno = nil)
    @ripper_source = String.try_convert(source) || read_lines(source)
    @filename = filename || "(ripper)"
    @ripper_first_line = lineno || 1
    @ripper_token = @ripper_scanner = nil
  end

  def lineno = @ripper_token&.line
  def column = @ripper_token&.column
  def state = @ripper_token&.state
  def token = @ripper_token&.text
  def error? = @ripper_scanner ? @ripper_scanner.result.failure? : false
  def end_seen? = @ripper_scanner ? !@ripper_scanner.result.data_loc.nil? : false
  def encoding = @ripper_scanner ? @ripper_scanner.result.encoding : @ripper_source.encoding

  def parse
    refuse_parser_events
    errors = scanner.errors.group_by(&:offset)
    scanner.tokens.each do |token|
      report(errors.delete(token.offset))
      @ripper_token = token
      __send__(token.event, token.text)
    end
    errors.each_value { |left| report(left) }
    nil
  ensure
    @ripper_token = nil
  end

  private

  SCANNER_EVENTS.each { |event| define_method(:"on_#{event}") { |text| text } }
  def on_parse_error(message) = message
  def compile_error(_message) = nil
  def warn(_format, *) = nil
  def warning(_format, *) = nil

  def scanner = @ripper_scanner ||= Scanner.new(@ripper_source, @filename, @ripper_first_line)

  def report(errors)
    errors&.each do |error|
      @ripper_token = error
      __send__(error.event, error.message)
    end
  end

  def read_lines(source)
    raise TypeError, "wrong argument; expected String or IO, but got #{source.class}" unless source.respond_to?(:gets)

    Enumerator.produce { source.gets }.take_while(&:itself).join
  end

  def refuse_parser_events
    unknown = (methods + private_methods).grep(/\Aon_/) - Ripper.instance_methods - Ripper.private_instance_methods
    raise NotImplementedError, "Ripper's parser events, such as #{unknown.first}, are not built" if unknown.any?
  end
end

require "ripper/scanner"
