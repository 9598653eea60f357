# What the expressions of values.txt are made with, and how one call is tried.
%w[
  base64 benchmark bigdecimal bigdecimal/util cgi/escape date digest erb/escape etc forwardable io/console json
  monitor objspace pathname pp securerandom singleton stringio strscan time timeout yaml
].each do |library|
  require library
rescue LoadError
  # A Cargo feature has left it out.
end

# Passes for `value` in every implicit protocol, and meddles each time that it is asked.
class Sly
  def initialize(value) = @value = value

  %i[to_int to_i to_f to_r to_str to_path to_ary to_a to_hash to_sym to_io].each do |name|
    define_method(name) { Awkward.meddle(@value) }
  end

  def to_s = Awkward.meddle(+"sly")
  def inspect = Awkward.meddle(+"sly")
  def hash = Awkward.meddle(1)
  def ==(_other) = Awkward.meddle(@value == 2)
  def eql?(_other) = Awkward.meddle(@value == 2)
  def ===(_other) = Awkward.meddle(true)
  def <=>(_other) = Awkward.meddle(@value == 2 ? 1 : -1)
  def +(_other) = Awkward.meddle(self)
  def succ = Awkward.meddle(self)
  def coerce(other) = Awkward.meddle([other, @value])
  def each = 2.times { yield Awkward.meddle(@value) }
  def call(*) = Awkward.meddle(@value)
  def rand(*) = Awkward.meddle(@value)
  def read(*) = Awkward.meddle(@value)
  def write(*) = Awkward.meddle(@value)
end

module Awkward
  CHANGEABLE = [String, Array, Hash, Set, Struct, StringIO, StringScanner, Enumerator, Queue, Time, Random].freeze
  # Emptying one of these closes it.
  CLOSABLE = []
  # Calls that end this way have not got far, so their arguments are not worth varying.
  REFUSALS = [ArgumentError, TypeError, NoMethodError, LocalJumpError].freeze
  SPARED = %i[__send__ __id__ object_id define_method remove_method].freeze
  # The names of the modules that another test has for receivers.
  TRIED = Set.new
  Overrides = Class.new(Module)

  class << self
    # A receiver may set these for its own call: a lambda that makes it, and whether to try the methods of `TRIED`.
    attr_writer :around, :wants_inherited

    def names = ObjectSpace.each_object(Module).filter_map(&:name).grep(/\A[A-Z][\w:]*\z/).sort.grep_v(/Awkward|Sly/)

    # Each module, and what its `allocate` returns, and the same for a copy of it. Classes that add nothing to their
    # superclass, as most errors do, are left out.
    def receivers
      names.grep_v(TRIED).flat_map do |name|
        found = named(name)
        homes = [found, found.singleton_class]
        next [] if homes.all? { (it.instance_methods(false) + it.private_instance_methods(false)).empty? }

        ["named('#{name}')", "named('#{name}').dup"].flat_map { [it, "blank(#{it})"] }.select { makes?(it) }
      end
    end

    # The name and arity of each method. Only unnamed modules and a plain object get those that all objects have.
    def methods_of(receiver)
      home = class_of(receiver)
      shared = home == Object ? [] : Object.ancestors
      shared += [Class, Module] if Module === receiver && (receiver.name || !receiver.singleton_methods.empty?)
      home = receiver.singleton_class if Module === receiver || ENV.equal?(receiver)
      methods = (home.instance_methods + home.private_instance_methods).sort.map { home.instance_method(it) }
      methods.reject! { TRIED.include?(it.owner.name) } unless @wants_inherited
      methods.select { !shared.include?(it.owner) || it.name == :new }.map { [it.name.inspect, it.arity] }
    end

    # Whether the method took the arguments.
    def try(mischief, stress, receiver, name, *arguments, **keywords, &block)
      @call = -> { receiver.__send__(name, *arguments, **keywords, &block) }
      @call = @call.then { |call| -> { @around.call(call) } } if @around
      @subjects = [receiver, *arguments].select { |subject| CHANGEABLE.any? { it === subject } || closable?(subject) }
      @mischief = mischief
      @collections = 0
      GC.stress = stress
      result = case mischief
               when :switch then on_fiber(&@call)
               when Integer then with_wrong_answers(mischief, receiver, &@call)
               else @call.call
               end
      result.first(3) && result.size if Enumerator === result
      GC.stress = false
      @mischief = nil
      [result, receiver].each { it.inspect unless String === it && it.bytesize > 9999 }
      true
    rescue Exception => e # rubocop:disable Lint/RescueException
      REFUSALS.none? { it === e }
    end

    def reset
      GC.stress = false
      @mischief = @subjects = @call = @around = @wants_inherited = nil
    end

    def meddle(answer)
      mischief = @mischief
      @mischief = nil
      case mischief
      when :collect then (@collections += 1) < 5 && GC.compact
      when :switch then Fiber.yield
      when :reenter then @call.call
      when Symbol then @subjects.each { change(it, mischief) }
      end
      answer
    rescue StandardError
      answer
    ensure
      @mischief = mischief
    end

    private

    def makes?(source)
      eval(source) # rubocop:disable Security/Eval
      true
    rescue StandardError, NotImplementedError
      false
    end

    # Runs the block while some methods of one class, chosen by `seed`, give a wrong answer.
    def with_wrong_answers(seed, receiver)
      random = Random.new(seed)
      own = class_of(receiver)
      victim = [own, own, own, own.singleton_class, Integer, String, Array, Hash, StandardError].sample(random:)
      answer = [nil, -1, 2**64, "\xFF", [], [nil] * 3, 0.5, receiver, BasicObject.new].sample(random:)
      names = (victim.instance_methods + %i[initialize initialize_copy] - SPARED).select { random.rand(4) == 0 }
      overrides = victim.ancestors.first(1).grep(Overrides)[0] || Overrides.new.tap { victim.prepend(it) }
      @wrong = Module.new { define_method(:wrong) { |*| answer } }.instance_method(:wrong)
      begin
        # One string, since a loop would itself use the methods that it replaces.
        eval(names.map { "overrides.define_method(#{it.inspect}, @wrong)" }.join("\n")) # rubocop:disable Security/Eval
        yield
      ensure
        overrides.remove_method(*names)
      end
    end

    def closable?(object) = CLOSABLE.any? { it === object }
    def class_of(object) = Kernel.instance_method(:class).bind_call(object)

    def on_fiber(&)
      fiber = Fiber.new(&)
      3.times do
        fiber.resume if fiber.alive?
        @subjects.each { change(it, :shorten) }
        GC.start(full_mark: false)
      end
    end

    def change(subject, mischief)
      return subject.close if mischief == :empty && closable?(subject)

      subject = subject.string if StringIO === subject || StringScanner === subject
      case mischief
      when :empty then Enumerator === subject ? subject.rewind : subject.clear
      when :shorten then String === subject ? subject.replace(subject.byteslice(0, 2)) : subject.shift
      when :lengthen then Hash === subject ? 20.times { subject[subject.size] = 1 } : 20.times { subject << "é" }
      when :recode then String === subject ? subject.force_encoding("UTF-32LE") : subject.compare_by_identity
      when :reinitialize then subject.__send__(:initialize_copy, subject.class.allocate)
      when :freeze then subject.freeze
      end
    rescue StandardError
      nil
    end
  end
end

def meddle(answer) = Awkward.meddle(answer)
def named(path) = path.split("::").inject(Object) { |scope, name| scope.module_eval(name) }
def blank(klass) = Class.instance_method(:allocate).bind_call(klass)
def sly(value) = Sly.new(value)
def cyclic_array = [1].tap { it << it << [it] }
def cyclic_hash = { a: 1 }.tap { it[:b] = it.store(it, it) }
