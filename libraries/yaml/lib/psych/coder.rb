# frozen_string_literal: true

module Psych
  # What an object's `encode_with` fills in and its `init_with` reads: a tag, and a map, sequence, scalar or object.
  class Coder
    attr_accessor :tag, :style, :implicit, :object
    attr_reader :type, :seq

    def initialize(tag)
      @tag = tag
      @type = :map
      @map = {}
      @seq = []
      @scalar = @object = nil
      @implicit = false
      @style = Nodes::Mapping::BLOCK
    end

    def scalar(*tag_and_value)
      represent_scalar(*tag_and_value.first(2)) unless tag_and_value.empty?
      @scalar
    end

    def map(tag = @tag, style = @style)
      @tag = tag
      @style = style
      yield self if block_given?
      @map
    end

    { scalar: :scalar=, seq: :seq=, map: :map= }.each do |type, writer|
      define_method(writer) do |value|
        @type = type
        instance_variable_set(:"@#{type}", value)
      end

      define_method(:"represent_#{type}") do |tag, value|
        @tag = tag
        public_send(writer, value)
      end
    end

    def represent_object(tag, object)
      @tag = tag
      @type = :object
      @object = object
    end

    def [](key) = @map[key]

    def []=(key, value)
      @type = :map
      @map[key] = value
    end
    alias add []=
  end
end
