require "json"
require "objspace"

class Parcel
  attr_reader :label, :items

  def initialize
    @label = +"fragile \"glass\"\n"
    @items = [1, 2].map do |number|
      [number]
    end
  end

  def instance_variables = raise("a dump asks nothing of an object")
end

def origin(object) = [ObjectSpace.allocation_sourceline(object), ObjectSpace.allocation_method_id(object)]

2000.times { Parcel.new }
before = Parcel.new
parcels = ObjectSpace.trace_object_allocations { Array.new(300) { Parcel.new } }
after = Parcel.new
parcels.select!.with_index { |_, index| index % 50 == 0 }
GC.start
GC.compact
p parcels.map { |parcel| [origin(parcel)[0], origin(parcel.label)[0], origin(parcel.items[0])] }.uniq
p ObjectSpace.allocation_sourceline(parcels[0].items), ObjectSpace.allocation_class_path(parcels[0].items[0])
p origin(before), origin(after), origin(1), File.basename(ObjectSpace.allocation_sourcefile(parcels[0]))

parcel = parcels[0]
reachable = ObjectSpace.reachable_objects_from(parcel)
p reachable.size, reachable[0], reachable.include?(parcel.items), ObjectSpace.reachable_objects_from(:symbol)

dump = ->(object) { JSON.parse(ObjectSpace.dump(object)) }
p dump[parcel].slice("type", "ivars", "line"), dump[parcel.label].slice("type", "bytesize", "value", "encoding")
p dump[parcel]["references"] == [parcel.label, parcel.items].map { |part| dump[part]["address"] }
p dump[parcel]["class"] == dump[Parcel]["address"], dump[Parcel].slice("type", "name"), dump[BasicObject.new]["type"]
p [:name, 1, nil, true].map(&dump), dump["\xFF".b].key?("value")

lines = ObjectSpace.dump_all(output: :string).lines.map { |line| JSON.parse(line) }
p lines.count { |line| line["line"] == 8 && line["value"] == parcel.label } >= parcels.size
p lines.any? { |line| line["type"] == "ROOT" }, ObjectSpace.count_objects_size[:T_STRING] > 0

ObjectSpace.trace_object_allocations_clear
p origin(parcel)

# gc-stress: 997
