# Data that nests DEPTH levels deep, what can be done to it, and other long chains. A chain is shorter where making it
# takes time by the square of its length.
DEPTH = 100_000

require "json"
require "pp" # rubocop:disable Lint/RedundantRequireStatement

# A Cargo feature may have left YAML out, and then so are the rows that are named for it.
HAS_YAML = begin
  require "yaml"
rescue LoadError
  false
end

def available(table) = table.select { |name, _| HAS_YAML || !name.start_with?("yaml") }.freeze

Pair = Struct.new(:rest)
Link = Data.define(:rest)

class Node
  attr_accessor :rest

  def initialize(rest) = @rest = rest
end

def nest(seed, depth = DEPTH)
  depth.times { seed = yield seed }
  seed
end

# Each makes a new value, equal to the last.
SHAPES = {
  array: -> { nest([]) { [it] } },
  hash: -> { nest({}) { { a: it } } },
  struct: -> { nest(nil) { Pair.new(it) } },
  data: -> { nest(nil) { Link.new(it) } },
  object: -> { nest(nil) { Node.new(it) } },
  set: -> { nest(Set[]) { Set.new.compare_by_identity << it } },
  range: -> { nest(nil) { (it..nil) } },
  error: -> { nest("a") { RuntimeError.new(it) } },
  enumerator: -> { nest([1]) { it.to_enum } },
  cyclic_array: -> { [1].tap { it << it << [it] } },
  cyclic_hash: -> { { a: 1 }.tap { it[:b] = it.store(it, [it]) } },
  cyclic_struct: -> { Pair.new.tap { it.rest = [it] } },
  cyclic_set: -> { Set[].tap { it << it << [it] } },
  cyclic_object: -> { Node.new(nil).tap { it.rest = { a: it } } }
}.freeze

USES = available(
  inspect: ->(one, _) { one.inspect },
  to_s: ->(one, _) { "<#{one}>" },
  equal: ->(one, other) { one == other },
  eql: ->(one, other) { one.eql?(other) },
  compare: ->(one, other) { one <=> other },
  hash: ->(one, _) { one.hash },
  key: ->(one, other) { { one => 1 }[other] },
  flatten: ->(one, _) { Set === one ? one.flatten : [one].flatten },
  join: ->(one, _) { [one].join },
  puts: ->(one, _) { puts [one] },
  pp: ->(one, _) { pp one },
  marshal: ->(one, _) { Marshal.load(Marshal.dump(one)) },
  json: ->(one, _) { JSON.generate(one, max_nesting: false) },
  to_json: ->(one, _) { one.to_json },
  yaml: ->(one, _) { YAML.dump(one) },
  dig: ->(one, _) { [one].dig(*Array.new(DEPTH, Hash === one ? :a : 0).unshift(0)) },
  collect: ->(_, _) { GC.compact }
)

def wrapped(inner) = Module.new { const_set(:A, inner) }

def caused(cause)
  raise "a", cause: cause
rescue RuntimeError => e
  e
end

def message_of_missing(object)
  object.missing
rescue NoMethodError => e
  e.name == :missing ? e.message : raise
end

# Each makes a chain, and uses it.
CHAINS = available(
  causes: -> { nest(nil, DEPTH / 50) { caused(it) }.full_message },
  ring_of_causes: -> { caused(Marshal.load("\x04\bo:\x11RuntimeError\x06:\ncause@\0")).full_message },
  procs: -> { nest(-> { 1 }) { |inner| -> { inner.call } }.call },
  compositions: -> { nest(:succ.to_proc) { it >> :succ.to_proc }.call(1) },
  methods: -> { nest(-> { 1 }) { it.method(:call) }.then { [it.hash, it.call, it.inspect] } },
  method_procs: -> { nest(-> { 1 }) { it.method(:call).to_proc }.call },
  curries: -> { nest(proc { |*| }.curry(DEPTH + 1), DEPTH / 50) { it[1] } },
  sends: -> { 1.send(*Array.new(DEPTH, :send), :succ) },
  bindings: -> { nest(binding, DEPTH / 50) { it.eval("binding") }.then { [it.local_variables, it.eval("self")] } },
  locals: -> { binding.then { |scope| (DEPTH / 50).times { scope.local_variable_set("v#{it}", 1) } } },
  enumerators: -> { nest([1].each) { it.each_entry }.then { [it.size, it.to_a] } },
  external: -> { nest([1].each, DEPTH / 50) { |inner| Enumerator.new { it << inner.next } }.next },
  lazy: -> { nest([1].lazy) { it.map(&:succ) }.first },
  chained: -> { nest([1].each) { it + [] }.to_a },
  fibers: -> { (dive = -> { Fiber.new(&dive).resume if (@fibers = @fibers.to_i + 1) < DEPTH / 50 }).call },
  superclasses: -> { nest(Object, DEPTH / 15) { Class.new(it) }.new.class.singleton_class.singleton_class },
  constructors: lambda do
    last = nest(Object, DEPTH / 30) do |parent|
      Class.new(parent) { def initialize = super() } # rubocop:disable Lint/UselessMethodDefinition
    end
    3.times { last.new }
  end,
  singletons: -> { nest(Object.new, DEPTH / 20, &:singleton_class).then { [it.ancestors.size, it.allocate] } },
  singleton_names: -> { message_of_missing(nest(Object.new, DEPTH / 20, &:singleton_class)) },
  mixins: -> { nest(Module.new, DEPTH / 100) { Module.new.include(it) }.then { Object.new.extend(it).to_s } },
  namespaces: -> { nest(Module.new, DEPTH / 50) { it.const_set(:A, Module.new) }.name },
  naming: -> { Class.new.const_set(:A, nest(Module.new) { wrapped(it) }).name },
  permanent_names: -> { Node.const_set(:A, nest(Module.new, DEPTH / 50) { wrapped(it) }).name },
  aliases: -> { Class.new { DEPTH.times { alias_method :to_s, :to_s } }.new.to_s },
  defaults: -> { nest({}) { |inner| Hash.new { |_, key| inner[key] } }[1] },
  substrings: -> { nest("a" * DEPTH * 2) { it[1..] }.size },
  json_text: -> { JSON.parse(("[" * DEPTH) + ("]" * DEPTH), max_nesting: false) },
  yaml_text: -> { YAML.unsafe_load("#{"- " * DEPTH}a") },
  yaml_flow: -> { YAML.unsafe_load(("[" * DEPTH) + ("]" * DEPTH)) },
  marshal_text: -> { Marshal.load("\x04\b#{"[\x06" * DEPTH}0") },
  marshal_wrappers: -> { Marshal.load("\x04\b#{"I" * DEPTH}0") },
  groups: -> { Regexp.new(("(" * DEPTH) + (")" * DEPTH)) },
  allowed_groups: -> { Regexp.new("#{"(?:a|" * 2000}#{")*" * 2000}").match?("b") },
  classes: -> { Regexp.new("#{"[" * DEPTH}a#{"]" * DEPTH}") },
  quantifiers: -> { Regexp.new("a#{"{1,2}" * DEPTH}") },
  subexpressions: -> { /\A(?<a>\(\g<a>?\))/.match?(("(" * DEPTH) + (")" * DEPTH)) },
  braces: -> { File.fnmatch?("#{"{" * 2000}a#{"}" * 2000}", "a", File::FNM_EXTGLOB) },
  stars: -> { File.fnmatch?("*a" * 2000, "a" * 2000) },
  evals: -> { (@again = -> { eval("@again.call", binding, __FILE__, __LINE__) }).call },
  missing: -> { Class.new { def method_missing(name) = [1].sort_by { __send__(name) } }.new.a },
  sorts: -> { (again = ->(*) { [1, 2].sort(&again) }).call },
  gsubs: -> { (again = ->(*) { "a".gsub(/(a|b)+/, &again) }).call },
  formats: -> { Class.new { def to_s = format("%s %.9f", Time.at(0).strftime("%c") && self, 0.1) }.new.to_s }
)

PLACES = {
  main: ->(&work) { work.call },
  fiber: ->(&work) { Fiber.new(&work).resume },
  thread: ->(&work) { Thread.new(&work).value }
}.freeze

# The class of what `work` raises, or "a result".
def outcome(place, &work)
  PLACES.fetch(place).call do
    work.call
    "a result"
  rescue StandardError, SystemStackError, NoMemoryError => e
    e.class.name
  end
end

def use_everywhere(shape)
  one, other = Array.new(2) { SHAPES.fetch(shape.to_sym).call }
  PLACES.keys.product(USES.values).map { |place, use| outcome(place) { use.call(one, other) } }
end

def follow(chain, place) = outcome(place.to_sym, &CHAINS.fetch(chain.to_sym))
