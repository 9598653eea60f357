# frozen_string_literal: true

require "date"
require "psych/nodes"
require "psych/handlers"
require "psych/scalar_scanner"
require "psych/class_loader"

# Loads and dumps YAML, with the interface of the psych gem. Text becomes events, events a tree of nodes, and the tree
# objects; dumping goes the other way.
module Psych
  VERSION = "5.3.1"
  LIBYAML_VERSION = "0.2.5"
  private_constant :Native

  class Exception < ::RuntimeError; end
  class BadAlias < Psych::Exception; end

  class AliasesNotEnabled < BadAlias
    def initialize
      super("Alias parsing was not enabled. To enable it, pass `aliases: true` to `Psych::load` or `Psych::safe_load`.")
    end
  end

  class AnchorNotDefined < BadAlias
    def initialize(anchor) = super("An alias referenced an unknown anchor: #{anchor}")
  end

  class DisallowedClass < Psych::Exception
    def initialize(action, name) = super("Tried to #{action} unspecified class: #{name}")
  end

  class SyntaxError < Psych::Exception
    attr_reader :file, :line, :column, :offset, :problem, :context

    def initialize(file, line, column, offset, problem, context)
      @file, @line, @column, @offset, @problem, @context = file, line, column, offset, problem, context
      super("(#{file || "<unknown>"}): #{[problem, context].compact.join(" ")} at line #{line} column #{column}")
    end
  end

  class Set < ::Hash; end
  class Omap < ::Hash; end

  autoload :Coder, "psych/coder"

  # A program that only loads does not pay for compiling the other direction.
  module Visitors
    autoload :ToRuby, "psych/to_ruby"
    autoload :NoAliasRuby, "psych/to_ruby"
    autoload :YAMLTree, "psych/yaml_tree"
    autoload :RestrictedYAMLTree, "psych/yaml_tree"
  end

  @load_tags = {}
  @dump_tags = {}
  @domain_types = {}

  class << self
    attr_accessor :load_tags, :dump_tags, :domain_types

    def libyaml_version = LIBYAML_VERSION.split(".").map(&:to_i)
    def parser = Parser.new(TreeBuilder.new)

    # The tree of the first document, or false. What follows it is not read.
    def parse(yaml, filename: nil)
      parse_stream(yaml, filename: filename) { |document| return document }
      false
    end

    def parse_stream(yaml, filename: nil, &block)
      parser = Parser.new(block ? Handlers::DocumentStream.new(&block) : TreeBuilder.new).parse(yaml, filename)
      block ? parser : parser.handler.root
    end

    def parse_file(path, fallback: false) = reading(path) { |file| parse(file, filename: path) } || fallback

    def load(yaml, permitted_classes: [Symbol], **options)
      safe_load(yaml, permitted_classes: permitted_classes, **options)
    end

    def safe_load(yaml, filename: nil, fallback: nil, **options)
      visitor = safe_visitor(**options)
      (document = parse(yaml, filename: filename)) ? visitor.accept(document) : fallback
    end

    def unsafe_load(yaml, filename: nil, fallback: false, **options)
      (document = parse(yaml, filename: filename)) ? document.to_ruby(**options) : fallback
    end

    %i[load safe_load unsafe_load].each do |name|
      define_method(:"#{name}_file") do |path, **options|
        reading(path) { |file| public_send(name, file, filename: path, **options) }
      end
    end

    def load_stream(yaml, filename: nil, fallback: [], **options)
      return parse_stream(yaml, filename: filename) { |document| yield document.to_ruby(**options) } if block_given?

      documents = parse_stream(yaml, filename: filename).children
      documents.empty? ? fallback : documents.map { |document| document.to_ruby(**options) }
    end

    def safe_load_stream(yaml, filename: nil, **options, &block)
      documents = parse_stream(yaml, filename: filename).children
      objects = documents.map { |document| safe_visitor(**options).accept(document) }
      block ? objects.each(&block) && nil : objects
    end

    def dump(object, io = nil, options = {}) = write(Visitors::YAMLTree, [object], io, options)
    def safe_dump(object, io = nil, options = {}) = write(Visitors::RestrictedYAMLTree, [object], io, options)
    def dump_stream(*objects) = write(Visitors::YAMLTree, objects, nil, {})

    # Were it absent, the `to_json` that every object has would answer.
    def to_json(*) = raise(NotImplementedError, "Inlay has no Psych.to_json: use JSON.generate")

    def add_tag(tag, tagged_class)
      load_tags[tag] = tagged_class.name
      dump_tags[tagged_class] = tag
    end

    # The block is given the full tag and the value of each node with this tag, and gives the object for it.
    def add_domain_type(domain, name, &block)
      domain_types["tag:#{name}"] = domain_types["tag:#{domain}:#{name}"] = ["tag:#{domain}:#{name}", block]
    end

    def add_builtin_type(name, &block) = "tag:yaml.org,2002:#{name}".then { |tag| domain_types[tag] = [tag, block] }
    def remove_type(tag) = domain_types.delete(tag)

    private

    def reading(path, &block) = File.open(path, "r:bom|utf-8", &block)

    def safe_visitor(permitted_classes: [], permitted_symbols: [], aliases: false, symbolize_names: false,
                     freeze: false, strict_integer: false, parse_symbols: true)
      classes = ClassLoader::Restricted.new(permitted_classes.map(&:to_s), permitted_symbols.map(&:to_s))
      scanner = ScalarScanner.new(classes, strict_integer: strict_integer, parse_symbols: parse_symbols)
      visitor_class = aliases ? Visitors::ToRuby : Visitors::NoAliasRuby
      visitor_class.new(scanner, classes, symbolize_names: symbolize_names, freeze: freeze)
    end

    def write(visitor_class, objects, io, options)
      io, options = nil, io if io.is_a?(Hash)
      visitor = visitor_class.create(options)
      objects.each { |object| visitor << object }
      visitor.tree.yaml(io, options)
    end
  end
end

class Object
  def self.yaml_tag(tag) = Psych.add_tag(tag, self)
  def to_yaml(options = {}) = Psych.dump(self, options)
end
