module Prism
  # The fields of each kind of node, as objects.
  module Reflection
    class Field
      attr_reader :name

      def initialize(name)
        @name = name
      end
    end

    class FlagsField < Field
      attr_reader :flags

      def initialize(name, flags)
        super(name)
        @flags = flags
      end
    end

    KINDS = {
      NodeField: %i[node], OptionalNodeField: %i[node?], NodeListField: %i[node[]], ConstantField: %i[constant],
      OptionalConstantField: %i[constant?], ConstantListField: %i[constant[]], StringField: %i[string],
      LocationField: %i[location], OptionalLocationField: %i[location?], IntegerField: %i[integer uint8 uint32],
      FloatField: %i[double]
    }.flat_map { |name, kinds| kinds.product([const_set(name, Class.new(Field))]) }.to_h.freeze
    private_constant :KINDS

    def self.fields_for(node)
      kind = Description::NODES_BY_TYPE.fetch(node.type)
      fields = kind.fields.map { |field| KINDS.fetch(field.kind).new(field.name) }
      fields.unshift(FlagsField.new(:flags, kind.flag_names.map { |flag| :"#{flag.downcase}?" })) if kind.flags
      fields
    end
  end
end
