# frozen_string_literal: true

# Parses and generates JSON, with the interface of the json gem. The work itself is done by JSON::Native, in Rust.
module JSON
  VERSION = "2.18.0"
  JSON_LOADED = true
  NaN = Float::NAN
  Infinity = Float::INFINITY
  MinusInfinity = -Float::INFINITY

  PRETTY = { indent: "  ", space: " ", object_nl: "\n", array_nl: "\n" }.freeze
  UNCHECKED = { max_nesting: false, allow_nan: true }.freeze
  private_constant :Native, :PRETTY, :UNCHECKED

  class JSONError < StandardError; end

  class ParserError < JSONError
    attr_reader :line, :column
  end

  class NestingError < ParserError; end

  class GeneratorError < JSONError
    attr_reader :invalid_object

    def initialize(message, invalid_object = nil)
      super(message)
      @invalid_object = invalid_object
    end

    def detailed_message(...)
      @invalid_object.nil? ? super : "#{super}\nInvalid object: #{@invalid_object.inspect}"
    end
  end

  # Text that is already JSON, and is generated as it is.
  Fragment = Struct.new(:json) do
    def initialize(json)
      super(String.try_convert(json) || raise(TypeError, " no implicit conversion of #{json.class} into String"))
    end

    def to_json(*) = json
  end

  # Parses and generates with fixed options. It never calls to_json: the block turns other objects into JSON's types.
  class Coder
    def initialize(options = nil, &as_json)
      options = options.to_h
      @state = State.new({ **options, strict: true, as_json: as_json }).freeze
      @options = ParserOptions.prepare(options).dup.freeze
    end

    def dump(object, io = nil) = @state.generate(object, io)
    alias generate dump

    def load(source) = Native.parse(source, @options)
    alias parse load

    def load_file(path) = load(File.read(path, encoding: Encoding::UTF_8))
  end

  @dump_default_options = UNCHECKED.dup
  @load_default_options = { allow_nan: true, allow_blank: true, create_additions: nil }
  @unsafe_load_default_options = { **UNCHECKED, allow_blank: true, create_additions: true }
  @create_id = "json_class"

  class << self
    attr_accessor :dump_default_options, :load_default_options, :unsafe_load_default_options, :create_id

    def parser = Parser
    def generator = Ext::Generator
    def state = State

    # Parses a string, and generates anything else.
    def [](object, options = nil)
      object.respond_to?(:to_str) ? parse(object.to_str, options) : generate(object, options)
    end

    private

    def load_with(defaults, source, callback, options)
      return load_with(defaults, source, nil, callback) if callback.is_a?(Hash) && options.nil?

      options = { **defaults, **options.to_h }
      options[:on_load] = callback.to_proc if callback
      text = text_of(source)
      parse(options[:allow_blank] && (text.nil? || text.empty?) ? "null" : text, options)
    end

    def text_of(source)
      return source.to_str if source.respond_to?(:to_str)
      return source.to_io.read if source.respond_to?(:to_io)

      source.respond_to?(:read) ? source.read : source
    end
  end

  module_function

  def parse(source, options = nil) = Native.parse(source, options && ParserOptions.prepare(options))
  def parse!(source, options = nil) = JSON.parse(source, { **UNCHECKED, **options.to_h })
  def load_file(path, options = nil) = JSON.parse(File.read(path, encoding: Encoding::UTF_8), options)
  def load_file!(path, options = nil) = JSON.parse!(File.read(path, encoding: Encoding::UTF_8), options)

  def load(source, callback = nil, options = nil)
    JSON.send(:load_with, JSON.load_default_options, source, callback, options)
  end

  def unsafe_load(source, callback = nil, options = nil)
    JSON.send(:load_with, JSON.unsafe_load_default_options, source, callback, options)
  end

  def generate(object, options = nil) = Native.generate(object, options)

  def pretty_generate(object, options = nil)
    Native.generate(object, options.is_a?(State) ? options : options ? PRETTY.merge(options.to_h) : PRETTY)
  end

  def fast_generate(object, options = nil)
    Native.generate(object, options.is_a?(State) ? options : { max_nesting: false, **options.to_h })
  end

  # After the object come an IO to write to, a limit on depth and options, any of which may be left out.
  def dump(object, io = nil, limit = nil, options = nil)
    rest = [io, limit, options].compact
    options = rest.last.is_a?(Hash) ? JSON.dump_default_options.merge(rest.pop) : JSON.dump_default_options
    options = options.merge(max_nesting: rest.pop) if rest.last.is_a?(Integer)
    text = Native.generate(object, options)
    return text unless (io = rest.first)

    (io.respond_to?(:to_io) ? io.to_io : io).tap { |sink| sink.write(text) }
  rescue NestingError
    raise ArgumentError, "exceed depth limit"
  end

  { unparse: :generate, pretty_unparse: :pretty_generate, fast_unparse: :fast_generate, restore: :load }
    .each { |old_name, name| singleton_class.alias_method(old_name, name) }
end

require "json/parser"
require "json/state"

module Kernel
  private

  def JSON(object, options = nil) = JSON[object, options]
  def j(*objects) = objects.each { |object| puts JSON.generate(object, allow_nan: true, max_nesting: false) } && nil

  def jj(*objects)
    objects.each { |object| puts JSON.pretty_generate(object, allow_nan: true, max_nesting: false) } && nil
  end
end
