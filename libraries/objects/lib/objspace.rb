# Dumps of the heap, as a line of JSON for each object. Objects move, so an object's `address` is made of its id, and is
# the same in every dump.
module ObjectSpace
  module Dump
    TYPES = {
      String => "STRING", Array => "ARRAY", Hash => "HASH", Class => "CLASS", Module => "MODULE", Float => "FLOAT",
      Integer => "BIGNUM", Regexp => "REGEXP", MatchData => "MATCH", IO => "FILE", Struct => "STRUCT", Data => "STRUCT",
      Range => "STRUCT", Rational => "RATIONAL", Complex => "COMPLEX", Proc => "DATA", Method => "DATA", Time => "DATA",
      UnboundMethod => "DATA", Binding => "DATA", Fiber => "DATA", Thread => "DATA", Encoding => "DATA",
      Set => "DATA", Mutex => "DATA", Queue => "DATA", Enumerator => "DATA", Random => "DATA", Dir => "DATA"
    }.freeze
    ESCAPES = (0..31).to_h { |code| [code.chr, format("\\u%04x", code)] }.merge(
      "\"" => "\\\"", "\\" => "\\\\", "\n" => "\\n", "\r" => "\\r", "\t" => "\\t", "\x7F" => "\\u007f"
    ).freeze
    # A dump calls none of an object's own methods, which may be missing or may lie.
    OWN = {
      id: BasicObject.instance_method(:__id__),
      frozen: Kernel.instance_method(:frozen?), variables: Kernel.instance_method(:instance_variables),
      name: Module.instance_method(:name), singleton: Module.instance_method(:singleton_class?),
      superclass: Class.instance_method(:superclass), length: Array.instance_method(:length),
      size: Hash.instance_method(:size), kind: Module.instance_method(:===)
    }.freeze

    module_function

    def own(name, object, *arguments) = OWN[name].bind_call(object, *arguments)
    def type_of(object) = TYPES.find { |kind, _| own(:kind, kind, object) }&.last || "OBJECT"
    def address(object) = format("0x%016x", own(:id, object))

    def json(value)
      case value
      when Hash then "{#{value.compact.map { |key, field| "\"#{key}\":#{json(field)}" }.join(", ")}}"
      when Array then "[#{value.map { |item| json(item) }.join(", ")}]"
      when String, Symbol then "\"#{String.new(value.to_s, encoding: "UTF-8").scrub.gsub(/["\\\x00-\x1F\x7F]/, ESCAPES)}\""
      when nil then "null"
      else value.to_s
      end
    end

    # The first of an object's references is its class.
    def line(object, references = ObjectSpace.reachable_objects_from(object))
      return json(Symbol === object ? { type: "SYMBOL", value: object } : object) unless references

      type = type_of(object)
      others = references.drop(1).map { |other| address(other) }
      json({
        address: address(object), type:, class: address(references[0]), frozen: own(:frozen, object) || nil,
        **contents(object, type), references: (others unless others.empty?), **origin(object),
        memsize: ObjectSpace.memsize_of(object)
      })
    end

    def contents(object, type)
      case type
      when "STRING" then text(String.new(object))
      when "ARRAY" then { length: own(:length, object) }
      when "HASH" then { size: own(:size, object) }
      when "FLOAT" then { value: format("%#g", object) }
      when "OBJECT" then { ivars: own(:variables, object).size }
      when "MODULE" then { name: own(:name, object) }
      when "CLASS"
        superclass = own(:superclass, object)
        { superclass: superclass && address(superclass), name: own(:name, object), singleton: own(:singleton, object) || nil }
      else {}
      end
    end

    def text(string) = { bytesize: string.bytesize, value: (string if string.ascii_only?), encoding: string.encoding.name }

    def origin(object)
      {
        file: ObjectSpace.allocation_sourcefile(object), line: ObjectSpace.allocation_sourceline(object),
        method: ObjectSpace.allocation_method_id(object), generation: ObjectSpace.allocation_generation(object)
      }
    end

    def all(output, since) = since ? recent(output, since) : whole(output)

    def recent(output, since)
      objects = ObjectSpace.each_object.select { |object| (ObjectSpace.allocation_generation(object) || -1) >= since }
      objects.each { |object| output << "#{line(object)}\n" }
    end

    # Each address in it has a line. Only the dump's own lists are left out.
    def whole(output)
      roots = ObjectSpace.reachable_objects_from_root
      pending = ObjectSpace.each_object.to_a
      seen = Set.new.compare_by_identity.merge(pending)
      follow = lambda do |references|
        references.reject! { |object| pending.equal?(object) || seen.equal?(object) }
        references.each { |object| pending << object if seen.add?(object) }
      end
      roots.each do |root, held|
        output << "#{json({ type: "ROOT", root:, references: follow.call(held).map { |object| address(object) } })}\n"
      end
      until pending.empty?
        object = pending.pop
        output << "#{line(object, follow.call(ObjectSpace.reachable_objects_from(object)))}\n"
      end
    end

    # Yields what `output` stands for, and returns what a dump to it does.
    def to(output, prefix)
      stream = open_output(output, prefix)
      yield stream
      stream.flush if IO === stream
      stream unless output == :stdout
    end

    def open_output(output, prefix)
      case output
      when :string then +""
      when :stdout then STDOUT
      when :file, nil
        require "tempfile"
        Tempfile.create([prefix, ".json"])
      when IO, String then output
      else raise ArgumentError, "wrong output option: #{output.inspect}"
      end
    end
  end
  private_constant :Dump

  module_function

  def trace_object_allocations
    raise LocalJumpError, "no block given" unless block_given?

    ObjectSpace.trace_object_allocations_start
    begin
      yield
    ensure
      ObjectSpace.trace_object_allocations_stop
    end
  end

  def count_objects_size(sizes = {})
    raise TypeError, "non-hash given" unless Hash === sizes

    sizes.transform_values! { 0 }
    total = ObjectSpace.each_object.sum do |object|
      type = :"T_#{Dump.type_of(object)}"
      ObjectSpace.memsize_of(object).tap { |size| sizes[type] = sizes.fetch(type, 0) + size }
    end
    sizes.update(TOTAL: total)
  end

  def dump(object, output: :string) = Dump.to(output, "rubyobj") { |stream| stream << Dump.line(object) }

  # There are no free slots or shapes in it, whatever `full` and `shapes` say.
  def dump_all(output: :file, full: false, since: nil, shapes: true)
    Dump.to(output, "rubyheap") { |stream| Dump.all(stream, since) }
  end
end
