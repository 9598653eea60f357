# Starts each target's corpus with pieces of the test cases.
require "digest"

FOLDERS = %w[../tests/cases ../libraries].map { |folder| File.expand_path(folder, __dir__) }

def sources(pattern)
  FOLDERS.flat_map { |base| Dir.glob("#{pattern}.rb", base:).map { |path| File.read("#{base}/#{path}").scrub } }
end

# The strings, words and here documents of some cases, found roughly.
def literals(pattern)
  sources(pattern).flat_map do |source|
    quoted = source.scan(/"(?:[^"\\\n]|\\.)*"/).map { |text| undump(text) } + source.scan(/'([^'\n]*)'/).flatten
    words = source.scan(/%w\[(.*?)\]/m).flat_map { |(list)| list.split }
    (quoted + words + source.scan(/<<~'?(\w+).*?\n(.*?)^\s*\1$/m).map(&:last)).map(&:b)
  end
end

def undump(text)
  text.undump.b
rescue RuntimeError
  text[1...-1].b
end

def two_lines(firsts, rests) = firsts.map { |first| "#{first.b}\n#{rests.sample.b}" }

def dumps
  load File.expand_path("drivers/marshal.rb", __dir__)
  shared = +"é"
  [
    [nil, true, 1, -300, 2**70, 1.5, :a, :a, :é], [shared, shared, "\xFF".b, "a".encode("UTF-16LE")], { a: 1, [] => {} },
    Hash.new(5), {}.compare_by_identity, 1..2, ("a"...), /é(?<a>b)/ix, 1/3r, 2i, Set[1], [String, Kernel],
    Time.at(1, 5, :nsec, in: "+01:00"), Time.utc(1800) + 1/3r, Date.new(2024), DateTime.new(2024), Random.new(1),
    KeyError.new("a"), NameError.new("a", :b), Errno::ENOENT.new, SystemExit.new(2), Object.new.extend(Mark), Pair.new(1, 2),
    Spot.new(1), List[1], Text.new("a"), Table[1, 2], Plain.new([]), Dumped.new(1), Packed.new("a"), [].tap { |all| all << all }
  ].map { |value| Marshal.dump(value) }
end

patterns = sources("regexp/*").flat_map { |source| source.scan(%r{/((?:[^/\\\n]|\\.)+)/}).flatten } + literals("regexp/*")
times = literals("{date/tests,time}/*")
seeds = {
  compile: sources("{language,calls,frames,lookup,objects,kernel,thread,struct}/*").flat_map { |source| source.split("\n\n") },
  date: two_lines(times, times.grep(/%/)),
  format: literals("format/{directives,ties}").grep(/%/),
  json: literals("json/tests/*"),
  marshal: dumps,
  pack: two_lines(literals("format/packing"), literals("format/packing")),
  regexp: two_lines(patterns, literals("regexp/*")),
  yaml: literals("yaml/tests/*")
}

seeds.each do |target, inputs|
  folder = ["corpus", "corpus/#{target}"].map { |name| File.join(__dir__, name) }.each { |path| Dir.mkdir(path) unless Dir.exist?(path) }.last
  inputs.each { |input| File.binwrite(File.join(folder, Digest::SHA1.hexdigest(input)), input) if input.bytesize <= 1024 }
end
