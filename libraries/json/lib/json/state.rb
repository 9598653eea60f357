# frozen_string_literal: true

module JSON
  module Ext
    module Generator
      # The generator's settings, as a script's to_json is given them. JSON::Native reads the variables by name.
      class State
        DEFAULTS = {
          indent: "", space: "", space_before: "", object_nl: "", array_nl: "", as_json: false, allow_nan: false,
          ascii_only: false, max_nesting: 100, script_safe: false, strict: false, depth: 0, buffer_initial_length: 1024
        }.freeze
        VARIABLES = DEFAULTS.transform_keys { |name| :"@#{name}" }.freeze
        private_constant :DEFAULTS, :VARIABLES

        def self.from_state(options) = options.is_a?(self) ? options : new(options.is_a?(Hash) ? options : nil)
        def self.generate(object, options, io) = new(options).generate(object, io)

        def initialize(options = nil)
          VARIABLES.each { |name, value| instance_variable_set(name, value) }
          configure(options) if options
        end

        attr_reader :indent, :space, :space_before, :object_nl, :array_nl, :as_json, :max_nesting, :depth,
                    :script_safe, :strict, :buffer_initial_length
        attr_writer :allow_duplicate_key

        %i[indent space space_before object_nl array_nl].each do |name|
          define_method(:"#{name}=") do |text|
            raise TypeError, "wrong argument type #{text.class} (expected String)" if text && !text.is_a?(String)

            instance_variable_set(:"@#{name}", -(text || ""))
          end
        end

        %i[allow_nan ascii_only script_safe strict].each do |name|
          define_method(:"#{name}?") { instance_variable_get(:"@#{name}") }
          define_method(:"#{name}=") { |flag| instance_variable_set(:"@#{name}", flag ? true : false) }
        end

        %i[max_nesting depth buffer_initial_length].each do |name|
          define_method(:"#{name}=") { |count| instance_variable_set(:"@#{name}", count ? count.to_int : 0) }
        end

        alias escape_slash script_safe
        alias escape_slash? script_safe?
        alias escape_slash= script_safe=

        def as_json=(converter)
          @as_json = converter ? converter.to_proc : false
        end

        def check_circular? = !@max_nesting.zero?

        def configure(options)
          raise TypeError, "can't convert #{options.class} into Hash" unless options.respond_to?(:to_h)

          options.to_h.each { |name, value| public_send(:"#{name}=", value) if setting?(name) }
          self
        end
        alias merge configure

        def generate(object, io = nil)
          text = Native.generate(object, self)
          io ? io.tap { io.write(text) } : text
        end

        def to_h = instance_variables.to_h { |name| [name[1..].to_sym, instance_variable_get(name)] }
        alias to_hash to_h

        def [](name)
          return public_send(name) if respond_to?(name)

          instance_variable_get(:"@#{name}")
        end

        def []=(name, value)
          respond_to?(:"#{name}=") ? public_send(:"#{name}=", value) : instance_variable_set(:"@#{name}", value)
        end

        private

        def setting?(name) = DEFAULTS.key?(name) || name == :escape_slash || name == :allow_duplicate_key
      end
    end
  end

  State = Ext::Generator::State
end
