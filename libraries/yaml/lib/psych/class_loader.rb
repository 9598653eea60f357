# frozen_string_literal: true

module Psych
  # Finds the classes and makes the symbols that a text names. Nothing else turns its words into either.
  class ClassLoader
    def load(name)
      return if name.nil? || name.empty?

      (@found ||= {})[name] ||= find(name)
    end

    def symbolize(name)
      load("Symbol")
      name.to_sym
    end

    private

    def find(name)
      found = name.split("::").reduce(Object) { |scope, part| part_of(scope, part) }
      found ||= part_of(Struct, name)
      found || raise(ArgumentError, "undefined class/module #{name}")
    end

    def part_of(scope, name)
      return unless scope && name.match?(/\A[[:upper:]][[:word:]]*\z/) && scope.const_defined?(name, false)

      scope.const_get(name, false).then { |found| found if found.is_a?(Module) }
    end

    # Allows only the classes that it is given by name, and if it is given symbols, only those.
    class Restricted < ClassLoader
      def initialize(classes, symbols)
        super()
        @classes = classes
        @symbols = symbols
      end

      def symbolize(name) = @symbols.empty? || @symbols.include?(name) ? super : refuse("Symbol")

      private

      def find(name) = @classes.include?(name) ? super : refuse(name)
      def refuse(name) = raise(DisallowedClass.new("load", name))
    end
  end
end
