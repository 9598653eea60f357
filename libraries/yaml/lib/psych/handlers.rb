# frozen_string_literal: true

module Psych
  # Hears the events of a text, and does nothing with them. It is for subclasses.
  class Handler
    EVENTS = %i[alias empty end_document end_mapping end_sequence end_stream scalar start_document start_mapping
                start_sequence start_stream].freeze

    [*EVENTS, :event_location].each { |name| define_method(name) { |*| nil } }

    def streaming? = false
  end

  # Tells its handler of the events in a text.
  class Parser
    ANY = 0
    UTF8 = 1
    UTF16LE = 2
    UTF16BE = 3

    attr_accessor :handler

    def initialize(handler = Handler.new)
      @handler = handler
    end

    def parse(yaml, path = nil)
      path ||= yaml.path if yaml.respond_to?(:path)
      problem = Native.parse(in_utf8(yaml.respond_to?(:read) ? text_of(yaml) : yaml), @handler)
      problem ? raise(SyntaxError.new(path, *problem)) : self
    end

    private

    # A binary stream says by its byte order mark which encoding it is in.
    def text_of(io)
      text = io.read
      return text unless text&.encoding == Encoding::BINARY

      is_utf16 = text.start_with?("\xFF\xFE".b, "\xFE\xFF".b)
      is_utf16 ? text.encode("UTF-8", "UTF-16") : text.delete_prefix("\uFEFF".b)
    end

    def in_utf8(text)
      return text unless text.is_a?(String)

      [Encoding::UTF_8, Encoding::US_ASCII, Encoding::BINARY].include?(text.encoding) ? text : text.encode("UTF-8")
    end
  end

  # Builds a tree of Nodes from events.
  class TreeBuilder < Handler
    attr_reader :root

    def initialize
      super
      @open = []
      @root = @start_line = @start_column = @end_line = @end_column = nil
    end

    def event_location(start_line, start_column, end_line, end_column)
      @start_line = start_line
      @start_column = start_column
      @end_line = end_line
      @end_column = end_column
    end

    def start_stream(encoding) = @root = enter(Nodes::Stream.new(encoding))
    def start_document(version, directives, implicit) = enter(Nodes::Document.new(version, directives, implicit))
    def start_sequence(anchor, tag, implicit, style) = enter(Nodes::Sequence.new(anchor, tag, implicit, style))
    def start_mapping(anchor, tag, implicit, style) = enter(Nodes::Mapping.new(anchor, tag, implicit, style))
    def end_stream = finish(@open.pop)
    def end_document(implicit_end = !streaming?) = finish(@open.pop).tap { _1.implicit_end = implicit_end }
    def end_sequence = finish(@open.pop)
    def end_mapping = finish(@open.pop)
    def alias(anchor) = finish(add(Nodes::Alias.new(anchor)))

    def scalar(value, anchor, tag, plain, quoted, style)
      finish(add(Nodes::Scalar.new(value, anchor, tag, plain, quoted, style)))
    end

    private

    def enter(node) = @open.push(add(node)).last

    def add(node)
      @open.last&.children&.push(node)
      node.start_line = @start_line
      node.start_column = @start_column
      node
    end

    def finish(node)
      node.end_line = @end_line
      node.end_column = @end_column
      node
    end
  end

  module Handlers
    # Yields each document as soon as it ends, and keeps none.
    class DocumentStream < TreeBuilder
      def initialize(&block)
        super()
        @block = block
      end

      def end_document(implicit_end = !streaming?)
        document = super
        @root.children.clear
        @block.call(document)
      end
    end
  end

  # Writes events as YAML, each document once it has ended.
  class Emitter < Handler
    attr_accessor :indentation, :line_width, :canonical

    def initialize(io)
      super()
      @io = io
      @events = []
      @indentation = 2
      @line_width = 0
      @canonical = false
      @ending = nil
    end

    def start_stream(_encoding) = add([:start_stream])
    def start_sequence(anchor, tag, implicit, style) = add([:start_sequence, anchor, tag, implicit, style])
    def end_sequence = add([:end_sequence])
    def start_mapping(anchor, tag, implicit, style) = add([:start_mapping, anchor, tag, implicit, style])
    def end_mapping = add([:end_mapping])
    def alias(anchor) = add([:alias, anchor])

    def start_document(version, tag_directives, implicit)
      directives = tag_directives.to_a.map { |handle, prefix| "%TAG #{handle} #{prefix}" }
      directives.unshift("%YAML #{version.join(".")}") unless version.empty?
      write("...\n") if %i[implicit open].include?(@ending) && !directives.empty?
      add([:start_document, directives.join("\n"), implicit && !@ending])
    end

    # Each document is emitted as a stream of its own. The marker that ends a stream after an open scalar must wait.
    def end_document(implicit)
      text = add([:end_document, implicit]).add([:end_stream]).take_text
      @ending = implicit ? :implicit : :explicit
      @ending = :open if implicit && text.end_with?("\n...\n") && text.delete_suffix!("...\n")
      write(text).start_stream(nil)
    end

    def end_stream
      add([:end_stream]).flush
      @ending == :open ? write("...\n") : self
    end

    def scalar(value, anchor, tag, plain, quoted, style)
      raise TypeError, "wrong argument type #{value.class} (expected String)" unless value.is_a?(String)

      add([:scalar, value.ascii_only? ? value : value.encode(Encoding::UTF_8), anchor, tag, plain, quoted, style])
    end

    def flush = @events.empty? ? self : write(take_text)

    protected

    def take_text = Native.emit(@events.slice!(0..), @indentation, @line_width, @canonical)

    def write(text)
      @io.is_a?(String) ? @io << text : @io.write(text) unless text.empty?
      self
    end

    def add(event)
      @events << event
      self
    end
  end
end
