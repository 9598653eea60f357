# frozen_string_literal: true

require "psych/scalar_style"

module Psych
  module Visitors
    # Turns objects into a tree of Nodes, one document for each.
    #
    # Subclasses, such as RubyGems', use `@emitter` and override `register` and the methods named for a class.
    class YAMLTree
      include ScalarStyle

      def self.create(options = {}, builder = nil)
        new(builder || TreeBuilder.new, ScalarScanner.new(ClassLoader.new), options)
      end

      def initialize(builder, scanner, options)
        @emitter = builder
        @scanner = scanner
        @options = options
        @fold_width = options[:line_width] unless options[:line_width] == -1
        if @fold_width&.negative?
          raise ArgumentError, "Invalid line_width #{@fold_width}, must be non-negative or -1 for unlimited."
        end

        @nodes = {}.compare_by_identity
        @anchors = 0
        @emitter.start_stream(Nodes::Stream::UTF8)
      end

      def push(object)
        version = @options[:version] || (@options[:header] ? [1, 1] : [])
        @emitter.start_document(version.is_a?(String) ? version.split(".").map(&:to_i) : version, [], false)
        accept(object)
        @emitter.end_document(true)
      end
      alias << push

      def tree = @tree ||= @emitter.end_stream

      def accept(object)
        node = @nodes[object]
        return repeat(node) if node

        object.respond_to?(:encode_with) ? encoded(object) : visit(object)
      end

      private

      def register(object, node) = @nodes[object] = node
      def repeat(node) = @emitter.alias(node.anchor ||= (@anchors += 1).to_s)

      def visit(object)
        case object
        when String then visit_String(object)
        when Integer, true, false then plain(object.to_s)
        when nil then @emitter.scalar("", nil, "tag:yaml.org,2002:null", true, false, Nodes::Scalar::ANY)
        when Symbol then object.empty? ? tagged("!ruby/symbol", "") : plain(":#{object}")
        when Float then plain(float_text(object))
        when Hash then visit_Hash(object)
        when Array then visit_Array(object)
        else visit_value(object) || visit_record(object)
        end
      end

      def visit_value(object)
        node =
          case object
          when DateTime then tagged("!ruby/object:DateTime", time_text(object.italy, object.offset.zero?))
          when Date then plain(object.gregorian.to_s)
          when Time then plain(time_text(object, object.utc?))
          when Regexp then tagged("!ruby/regexp", object.inspect)
          when Encoding then return tagged("!ruby/encoding", object.name)
          when Module then visit_module(object)
          else tagged("!ruby/object:BigDecimal", object._dump) if defined?(BigDecimal) && object.is_a?(BigDecimal)
          end
        register(object, node) if node
        node
      end

      def visit_module(object)
        kind = object.is_a?(Class) ? "class" : "module"
        raise TypeError, "can't dump anonymous #{kind}: #{object}" unless object.name

        tagged("!ruby/#{kind}", object.name, Nodes::Scalar::SINGLE_QUOTED)
      end

      def visit_record(object)
        case object
        when Range
          record(object, "!ruby/range", { begin: object.begin, end: object.end, excl: object.exclude_end? })
        when Rational
          record(object, "!ruby/object:Rational", { denominator: object.denominator, numerator: object.numerator })
        when Complex then record(object, "!ruby/object:Complex", { real: object.real, image: object.imaginary })
        when Struct then record(object, tag_for(object, "struct"), object.each_pair.to_a, variables(object))
        when Data then visit_data(object)
        when ::Exception
          details = { message: object.message, backtrace: object.backtrace }
          record(object, tag_for(object, "exception"), details, variables(object))
        when ::Set then record(object, object_tag(object), { hash: object.to_h { [_1, true] } }, variables(object))
        else record(object, object_tag(object), variables(object))
        end
      end

      def visit_data(data)
        return record(data, tag_for(data, "data"), data.to_h) if data.instance_variables.empty?

        parts = { members: data.to_h, ivars: variables(data) }.transform_values { _1.transform_keys(&:to_s) }
        record(data, tag_for(data, "data-with-ivars"), parts)
      end

      def visit_String(string)
        tag = tag_for(string, "string") unless string.instance_of?(String)
        return string_scalar(string, tag) if tag.nil? || string.instance_variables.empty?

        record(string, tag, { str: String.new(string) }, variables(string))
      end

      def visit_Hash(hash)
        return mapping(hash, nil, hash) if hash.instance_of?(Hash)
        return mapping(hash, "!set", hash) if hash.is_a?(Set)
        return sequence(hash, "tag:yaml.org,2002:omap", hash.map { |key, value| { key => value } }) if hash.is_a?(Omap)
        return mapping(hash, tag_for(hash, "hash"), hash) if hash.instance_variables.empty?

        record(hash, tag_for(hash, "hash-with-ivars"), { ivars: raw_variables(hash), elements: {}.merge(hash) })
      end

      def visit_Array(array)
        return sequence(array, nil, array) if array.instance_of?(Array)
        return sequence(array, tag_for(array, "array"), array) if array.instance_variables.empty?

        record(array, tag_for(array, "array"), { internal: Array.new(array), ivars: raw_variables(array) })
      end

      # What an object's own `encode_with` says of it.
      def encoded(object)
        coder = Coder.new(object_tag(object))
        object.encode_with(coder)
        case coder.type
        when :scalar then @emitter.scalar(coder.scalar, nil, coder.tag, coder.tag.nil?, false, coder.style)
        when :seq then sequence(object, coder.tag, coder.seq, coder.style)
        when :map then mapping(object, coder.tag, coder.map, coder.style, coder.implicit)
        else accept(coder.object)
        end
      end

      def tag_for(object, kind) = ["!ruby/#{kind}", object.class.name].compact.join(":")

      def object_tag(object)
        Psych.dump_tags[object.class] || (object.instance_of?(Object) ? "!ruby/object" : tag_for(object, "object"))
      end

      def raw_variables(object) = object.instance_variables.to_h { |name| [name, object.instance_variable_get(name)] }
      def variables(object) = raw_variables(object).transform_keys { |name| name[1..] }

      def sequence(object, tag, items, style = Nodes::Sequence::BLOCK)
        register(object, @emitter.start_sequence(nil, tag, tag.nil?, style))
        items.each { |item| accept(item) }
        @emitter.end_sequence
      end

      def mapping(object, tag, pairs, style = Nodes::Mapping::BLOCK, implicit = tag.nil?)
        register(object, @emitter.start_mapping(nil, tag, implicit, style))
        pairs.each do |key, value|
          accept(@options[:stringify_names] && key.is_a?(Symbol) ? key.name : key)
          accept(value)
        end
        @emitter.end_mapping
      end

      # A mapping whose keys are names, and so are never quoted.
      def record(object, tag, *field_lists)
        register(object, @emitter.start_mapping(nil, tag, false, Nodes::Mapping::BLOCK))
        field_lists.flat_map(&:to_a).each do |name, value|
          plain(name.to_s)
          accept(value)
        end
        @emitter.end_mapping
      end
    end

    # Writes a tree of Nodes to an IO.
    class Emitter
      def initialize(io, options = {})
        @io = io
        @options = options
      end

      def accept(tree) = tree.yaml(@io, @options)
    end

    # Dumps only what `safe_load` would load with the same options.
    class RestrictedYAMLTree < YAMLTree
      ALWAYS_PERMITTED = [TrueClass, FalseClass, NilClass, Integer, Float, String, Array, Hash].freeze

      def accept(object)
        return super if permitted?(object)

        raise DisallowedClass.new("dump", object.is_a?(Symbol) ? "Symbol(#{object.inspect})" : object.class)
      end

      private

      def permitted?(object)
        ALWAYS_PERMITTED.include?(object.class) || @options[:permitted_classes]&.include?(object.class) ||
          (object.is_a?(Symbol) && @options[:permitted_symbols]&.include?(object))
      end

      def repeat(node) = @options[:aliases] ? super : raise(BadAlias, "Tried to dump an aliased object")
    end
  end
end
