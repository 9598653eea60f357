module Prism
  # Makes a module for each set of flags, and a class for each kind of node.
  module NodeClasses
    # The bits below this are NodeFlags.
    FIRST_FLAG = 4

    class << self
      def define_flags(name, flags)
        holder = Prism.const_set(name, Module.new)
        flags.each_with_index { |flag, index| holder.const_set(flag, FIRST_FLAG << index) }
      end

      def class_source(kind)
        names = ["source", "node_id", "location", "flags", *kind.fields.map(&:name)]
        <<~RUBY
          class #{kind.name} < Node
            attr_reader #{kind.fields.map { |field| field.name.inspect }.join(", ")}
            def self.type = :#{kind.type}
            def type = :#{kind.type}
            def accept(visitor) = visitor.visit_#{kind.type}(self)
            def child_nodes = [#{children(kind).join(", ")}]
            def initialize(#{names.join(", ")})
              #{names.map { |name| "@#{name} = #{name}" }.join("; ")}
            end
            #{[*flag_tests(kind), *slices(kind)].join("\n")}
          end
        RUBY
      end

      private

      def children(kind)
        kind.fields.select(&:child?).map { |field| "#{"*" if field.kind == :"node[]"}@#{field.name}" }
      end

      def flag_tests(kind)
        kind.flag_names.map.with_index do |flag, index|
          "def #{flag.downcase}? = @flags.anybits?(#{FIRST_FLAG << index})"
        end
      end

      # `opening` is the text at `opening_loc`, unless a field has that name.
      def slices(kind)
        texts = kind.fields.select(&:location?).map { |field| field.name.name.delete_suffix("_loc").to_sym }
        (texts - kind.fields.map(&:name)).map { |name| "def #{name} = @#{name}_loc&.slice" }
      end
    end

    Description::FLAGS.each { |name, flags| define_flags(name, flags) }
    Prism.module_eval(Description::NODES.map { |kind| class_source(kind) }.join, __FILE__, __LINE__)
  end
  private_constant :NodeClasses
end
