# Ruby's parser. The names are those of the Prism that Ruby 4.0 has, though the one that is linked is newer.
module Prism
  VERSION = "1.8.1"
  BACKEND = :CEXT

  class CurrentVersionError < ArgumentError; end
  NOT_BUILT = %i[
    CodeUnitsCache DSL DesugarCompiler DotVisitor Pack Pattern Relocation Serialize StringQuery Translation
  ].freeze
  private_constant :NOT_BUILT, :Native

  class << self
    def parse(source, **options)
      read(source, options, tokens: false) { |reader| reader.result(ParseResult, reader.tree) }
    end

    def lex(source, **options)
      read(source, options, tokens: true) { |reader| reader.result(LexResult, reader.tokens) }
    end

    def parse_lex(source, **options)
      read(source, options, tokens: true) { |reader| reader.result(ParseLexResult, [reader.tree, reader.tokens]) }
    end

    def parse_comments(source, **options) = read(source, options, tokens: false, &:comments)
    def parse_success?(source, **options) = read(source, options, tokens: false) { |reader| reader.errors.empty? }
    def parse_failure?(source, **options) = !parse_success?(source, **options)
    def profile(source, **options) = read(source, options, tokens: false) { nil }

    {
      parse_file: :parse, lex_file: :lex, parse_lex_file: :parse_lex, parse_file_comments: :parse_comments,
      parse_file_success?: :parse_success?, parse_file_failure?: :parse_failure?, profile_file: :profile
    }.each do |name, on_text|
      define_method(name) do |path, **options|
        Options.expect(path, String)
        public_send(on_text, File.binread(path).force_encoding(Encoding::UTF_8), filepath: path, **options)
      end
    end

    # Reads to the end of the stream, or to the `__END__` that ends the program.
    def parse_stream(stream, **options)
      source = +""
      while (line = stream.gets)
        source << line
        next unless line.chomp == "__END__"

        result = parse(source, **options)
        return result if result.data_loc
      end
      parse(source, **options)
    end

    def scope(locals: [], forwarding: []) = Scope.new(locals, forwarding)

    %i[dump dump_file load lex_compat lex_ripper].each do |name|
      define_method(name) { |*, **| raise NotImplementedError, "Prism.#{name} is not built" }
    end

    def const_missing(name)
      raise NotImplementedError, "Prism::#{name} is not built" if NOT_BUILT.include?(name)

      super
    end

    private

    def read(source, options, tokens:)
      Options.expect(source, String)
      source = source.dup unless source.frozen?
      yield Reader.new(source, Native.serialize(source, Options.pack(options, tokens)), tokens, options[:freeze])
    end
  end
end

%w[description options location parse_result node node_classes node_ext reader visitor].each { require "prism/#{_1}" }

module Prism
  autoload :InspectVisitor, "prism/printer"
  autoload :Reflection, "prism/reflection"
end
