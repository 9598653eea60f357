# frozen_string_literal: true

module JSON
  # Turns the options that involve a script's classes into the two callbacks that the parser knows.
  module ParserOptions
    class << self
      def prepare(options)
        options = options.to_hash
        options = with_containers(options) if options[:object_class] || options[:array_class]
        options = with_additions(options) if options.fetch(:create_additions, false) != false
        options[:decimal_class] ? options.merge(on_decimal: decimal_reader(options[:decimal_class])) : options
      end

      private

      # Has the block see each value before any callback that the options have already.
      def before_on_load(options, &step)
        options.merge(on_load: options[:on_load] ? step >> options[:on_load] : step)
      end

      def with_containers(options)
        object_class, array_class = options.values_at(:object_class, :array_class)
        before_on_load(options) do |value|
          if object_class && value.is_a?(Hash)
            value.each_with_object(object_class.new) { |(key, item), object| object[key] = item }
          elsif array_class && value.is_a?(Array)
            value.each_with_object(array_class.new) { |item, array| array << item }
          else
            value
          end
        end
      end

      def with_additions(options)
        if options[:symbolize_names]
          raise ArgumentError, "options :symbolize_names and :create_additions cannot be  used in conjunction"
        end

        create_id = options[:create_id] || JSON.create_id
        before_on_load(options) do |value|
          creator = creator_for(value, create_id, options[:match_string])
          creator && creatable?(creator) ? creator.json_create(value) : value
        end
      end

      def creator_for(value, create_id, patterns)
        case value
        when String then patterns&.find { |pattern, creator| creatable?(creator) && pattern === value }&.last
        when Hash then value[create_id] && class_named(value[create_id])
        end
      end

      def creatable?(creator)
        creator.respond_to?(:json_creatable?) ? creator.json_creatable? : creator.respond_to?(:json_create)
      end

      def class_named(name)
        Object.const_get(name)
      rescue NameError => e
        raise ArgumentError, "can't get const #{name}: #{e}"
      end

      # A class with neither method, such as BigDecimal, has a function of its name beside it.
      def decimal_reader(decimal_class)
        name = %i[try_convert new].find { |candidate| decimal_class.respond_to?(candidate) }
        return decimal_class.method(name) if name

        scope, _, function = decimal_class.name.rpartition("::")
        (scope.empty? ? Kernel : Object.const_get(scope)).method(function)
      end
    end
  end

  module Ext
    class Parser
      def initialize(source, options = nil)
        @source = String.try_convert(source) or raise TypeError, "no implicit conversion of #{source.class} into String"
        @options = options
      end

      def source = @source.dup
      def parse = JSON.parse(@source, @options)
      def self.parse(source, options) = JSON.parse(source, options)
    end
  end

  Parser = Ext::Parser
end
