# IO::Buffer: its numbers, strings, slices, masks, files and failures.
require "tempfile"
Warning[:experimental] = false
Buffer = IO::Buffer

def digits = Buffer.new(10).tap { it.set_string("0123456789") }
def show(value) = puts(value.inspect.gsub(/0x\h{16}/, "0x"))

def each_outcome(*actions)
  actions.each do |action|
    show action.call
  rescue StandardError => e
    puts "#{e.class}: #{e.message}"
  end
end

show [digits, Buffer.new(0), Buffer.for("ab").slice(1), Buffer.new(5000).to_s, Buffer.new(300).inspect.lines.last]
puts digits.hexdump(1, 5, 2)

types = %i[U8 S8 u16 U16 s16 S16 u32 U32 s32 S32 u64 U64 s64 S64 u128 U128 s128 S128 f32 F32 f64 F64]
source = Buffer.for((0xF0..0xFF).to_a.pack("C*"))
p(types.map { |type| source.get_value(type, 0) })
p(types.all? do |type|
  copy = Buffer.new(Buffer.size_of(type))
  copy.set_value(type, 0, source.get_value(type, 0)) == copy.size && copy == source.slice(0, copy.size)
end)
p [digits.get_values(%i[U8 u16], 1), digits.values(:U16, 2, 2), digits.each(:u32, 1).to_a, digits.each_byte(8).to_a]

each_outcome(
  -> { digits.tap { it.set_values(%i[U8 U16], 1, [321, -1]) } }, -> { digits.tap { it.copy(it, 2, 5) } },
  -> { digits.clear(65, 2, 3) }, -> { digits.resize(12) }, -> { digits.slice(1, 2).resize(3) }, -> { digits.slice(1, 2).dup },
  -> { digits.get_string(1, 2, "utf-8").encoding }, -> { ~digits & Buffer.for("\x0F\xF0") }, -> { digits.xor!(Buffer.for("a")) },
  -> { digits.then { it.slice(0, 6).or!(it.slice(5, 5)) } }, -> { digits | Buffer.new(0) }, -> { digits.slice(5, 6) },
  -> { digits.slice(11) }, -> { digits.slice(1.0) }, -> { digits.get_value(:u64, 3) }, -> { digits.get_value(:u8, 0) },
  -> { digits.set_value(:u32, 0, 1 << 32) }, -> { digits.set_value(:s64, 0, 1 << 63) }, -> { digits.set_string("abc", 0, 4) },
  -> { digits.locked(&:free) }, -> { Buffer.for("a").not! }, -> { Buffer.new(1, 0) }, -> { digits <=> 1 }, -> { Marshal.dump(digits) }
)

# A slice cannot reach what its buffer no longer has.
[:free, :transfer, [:resize, 2]].each do |change|
  slice = (whole = digits).slice(1, 4)
  whole.public_send(*change)
  each_outcome(-> { slice.get_string }, -> { slice.set_value(:U8, 0, 1) })
end

text = +"locked"
Buffer.for(text) do |buffer|
  buffer.set_string("L")
  each_outcome(-> { text << "!" }, -> { text.setbyte(0, 1) }, -> { text.dup << "?" })
end
p text << "!", Buffer.string(3) { it.set_value(:U16, 1, 0x4142) }

large = Buffer.for(Random.new(1).bytes(200_000)).dup
expected = large.get_string(0, 150_000)
p large.copy(large, 1000, 150_000) && large.get_string(1000, 150_000) == expected

reader, writer = IO.pipe
buffer = Buffer.new(6)
p [buffer.read(reader, 0), digits.write(writer, 1, 6), buffer.read(reader, 2, 1), buffer.get_string, buffer.read(writer, 1)]

Tempfile.create do |file|
  p [digits.pwrite(file, 2), buffer.pread(file, 9, 1), buffer.get_string]
  shared, own = [0, Buffer::PRIVATE].map { |flags| Buffer.map(file, nil, 0, flags) }
  own.set_string("own")
  Process.wait(fork { shared.set_string("child", 2) })
  show [shared, own, file.read]
  each_outcome(-> { File.open(file.path) { Buffer.map(it) } }, -> { Buffer.map(file, 99) }, -> { shared.resize(1) })
end

counter = Buffer.new(8, Buffer::MAPPED | Buffer::SHARED)
Process.wait(fork { counter.set_value(:u64, 0, 7) })
p counter.get_value(:u64, 0)
# gc-stress: 20
