# frozen_string_literal: true

module Psych
  module Visitors
    # How ToRuby makes the object for a node with a tag. Every class comes from its class loader, which may refuse it.
    module Revival
      RUBY_TAG = %r{\A!ruby/([-a-z]+)(?::(.*))?\z}
      YAML_TAG = /\A(?:!|tag:yaml\.org,2002:)([a-z]+)\z/
      REGEXP_OPTIONS = { "i" => Regexp::IGNORECASE, "x" => Regexp::EXTENDED, "m" => Regexp::MULTILINE,
                         "n" => Regexp::NOENCODING }.freeze

      private

      def revive(node)
        kind, name = (RUBY_TAG.match(node.tag) || YAML_TAG.match(node.tag))&.captures
        object =
          case
          when (registered = Psych.load_tags[node.tag]) then revive_object(node, @class_loader.load(registered))
          when node.scalar? then revive_scalar(node, kind, name)
          when node.sequence? then revive_sequence(node, kind, name)
          else revive_mapping(node, kind, name)
          end
        tag, convert = Psych.domain_types[domain_key(node.tag)] unless Psych.domain_types.empty?
        convert ? convert.call(tag, object) : object
      end

      def domain_key(tag)
        key = tag.sub(%r{\A[!/]*}, "").sub(%r{(,\d+)/}, '\1:')
        key.start_with?("tag:", "x-private:") ? key : "tag:#{key}"
      end

      def class_named(name, default) = @class_loader.load(name) || default

      def revive_scalar(node, kind, name)
        text = node.value
        case kind
        when "binary" then text.unpack1("m")
        when "str", "string" then name ? @class_loader.load(name).allocate.replace(text) : text
        when "float" then Float(@scanner.tokenize(text))
        when "sym", "symbol" then @class_loader.symbolize(text)
        when "class", "module" then @class_loader.load(text)
        when "encoding" then @class_loader.load("Encoding").find(text)
        when "regexp" then regexp(text)
        when "range" then range(text)
        when "object" then value_object(node, name)
        else untagged(node)
        end
      end

      def regexp(text)
        source, letters = %r{\A/(.*)/([mixn]*)\z}m.match(text)&.captures
        @class_loader.load("Regexp").new(source || text, letters.to_s.chars.uniq.sum(&REGEXP_OPTIONS))
      end

      def range(text)
        first, dots, last = text.partition(/\.{2,3}/)
        @class_loader.load("Range").new(@scanner.tokenize(first), @scanner.tokenize(last), dots == "...")
      end

      def value_object(node, name)
        text = node.value
        case name
        when "Rational" then @class_loader.load(name) && Rational(text)
        when "Complex" then @class_loader.load(name) && Complex(text)
        when "DateTime" then @class_loader.load(name) && ScalarScanner.new(ClassLoader.new).parse_time(text).to_datetime
        when "BigDecimal"
          require "bigdecimal"
          @class_loader.load(name)._load(text)
        else untagged(node)
        end
      end

      def revive_sequence(node, kind, name)
        case kind
        when "omap" then node.children.each_with_object(register(node, Omap.new)) { |pair, map| fill_hash(map, pair) }
        when "array", "seq" then fill_array(register(node, class_named(name, Array).allocate), node)
        else untagged(node)
        end
      end

      def revive_mapping(node, kind, name)
        case kind
        when "set" then fill_hash(register(node, @class_loader.load("Psych::Set").new), node)
        when "omap" then fill_hash(register(node, @class_loader.load("Psych::Omap").new), node)
        when "hash", "map" then fill_hash(register(node, class_named(name, Hash).allocate), node)
        when "hash-with-ivars" then with_variables(node, class_named(name, Hash), "elements")
        when "array" then with_variables(node, class_named(name, Array), "internal")
        when "str", "string" then string(node, class_named(name, String))
        when "range" then @class_loader.load("Range").new(*fields(node).values_at("begin", "end", "excl"))
        when "struct" then struct(node, name)
        when "data", "data-with-ivars" then data(node, name, kind == "data")
        when "exception" then exception(node, @class_loader.load(name || "Exception"))
        when "marshalable" then marshalable(node, @class_loader.load(name))
        when "object" then core_object(node, @class_loader.load(name || "Object"))
        else untagged(node)
        end
      end

      def fields(node) = fill_hash({}, node, symbolize: false)

      def assign(object, variables)
        variables&.each { |name, value| object.instance_variable_set(name.start_with?("@") ? name : "@#{name}", value) }
        object
      end

      def core_object(node, object_class)
        return Rational(*fields(node).values_at("numerator", "denominator")) if object_class == Rational
        return Complex(*fields(node).values_at("real", "image")) if object_class == Complex
        return revive_object(node, object_class) if object_class.method_defined?(:init_with) || !(object_class <= ::Set)

        set = register(node, object_class.allocate)
        variables = fields(node)
        assign(set.merge(variables.delete("hash").to_h.keys), variables)
      end

      def revive_object(node, object_class)
        object = register(node, object_class.allocate)
        return restore(object, fields(node), node.tag) if node.mapping?

        coder = Coder.new(node.tag)
        node.scalar? ? coder.scalar = node.value : coder.seq = fill_array([], node)
        object.init_with(coder) if object.respond_to?(:init_with)
        object
      end

      def restore(object, variables, tag)
        return assign(object, variables.transform_keys(&:to_s)) unless object.respond_to?(:init_with)

        object.init_with(Coder.new(tag).tap { |coder| coder.map = variables })
        object
      end

      def with_variables(node, container_class, contents)
        container = register(node, container_class.allocate)
        parts = fields(node)
        assign(parts[contents] ? container.replace(parts[contents]) : container, parts["ivars"])
      end

      def string(node, string_class)
        variables = fields(node)
        restore(string_class.allocate.replace(variables.delete("str").to_s), variables, node.tag)
      end

      def struct(node, name)
        struct_class = @class_loader.load(name)
        return anonymous(node, "Struct", :new) unless struct_class

        struct = register(node, struct_class.allocate)
        members, variables = fields(node).partition { |key, _| struct_class.members.include?(key.to_sym) }
        members.each { |key, value| struct[key] = value }
        restore(struct, variables.to_h, node.tag)
      end

      def data(node, name, is_bare)
        data_class = @class_loader.load(name)
        return anonymous(node, "Data", :define) unless data_class

        data = register(node, data_class.allocate)
        members, variables = is_bare ? [fields(node)] : fields(node).values_at("members", "ivars")
        Data.instance_method(:initialize).bind_call(assign(data, variables), **members.transform_keys(&:to_sym))
        data
      end

      def anonymous(node, base, definer)
        base_class = @class_loader.load(base)
        members = fields(node)
        names = members.keys.map { |key| @class_loader.symbolize(key.to_s) }
        base_class.public_send(definer, *names).new(*members.values)
      end

      def exception(node, exception_class)
        error = register(node, exception_class.allocate)
        variables = fields(node)
        ::Exception.instance_method(:initialize).bind_call(error, variables.delete("message"))
        error.set_backtrace(variables.delete("backtrace"))
        restore(error, variables, node.tag)
      end

      def marshalable(node, object_class)
        return revive_object(node, object_class) if object_class.method_defined?(:init_with)

        register(node, object_class.allocate).tap { |object| object.__send__(:marshal_load, fields(node)) }
      end
    end
    private_constant :Revival
  end
end
