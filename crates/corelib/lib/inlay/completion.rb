# Finds the names that fit at the prompt. It reads variables and constants, and calls none of the program's methods.
class InlayCompletion
  LITERALS = {
    /["']\z/ => String, /\]\z/ => Array, /\}\z/ => Hash, %r{/\z} => Regexp, /\.\.[^()]*\)\z/ => Range,
    /(?<!:):\w+\z/ => Symbol, /\b\d[\d_]*\.\d+\z/ => Float, /\b\d[\d_]*\z/ => Integer,
  }.freeze
  # What a method's result is most often, for a receiver that could be known only by running it.
  COMMON = [String, Array, Hash, Integer, Symbol].freeze
  VARIABLE = /(?<![\w.:@$])(?:[@$]?[a-z_]\w*|[A-Z]\w*(?:::[A-Z]\w*)*)\z/

  def initialize(binding)
    @binding = binding
  end

  def call(before, word)
    names =
      case before
      when /(?<!\.)&?\.\z/ then methods_of($`)
      when /::\z/ then members_of($`)
      else word.empty? ? [] : visible_names
      end
    names.select { it.start_with?(word) && it.match?(/\A[@$[:alpha:]_]/) }.uniq.sort
  end

  private

  def visible_names
    main = @binding.receiver
    @binding.local_variables + main.methods + main.private_methods + main.instance_variables + Object.constants +
      global_variables
  end

  def methods_of(text)
    with_value(text) { return Kernel.instance_method(:public_methods).bind_call(it) }
    type = LITERALS.find { |pattern, _| pattern.match?(text) }&.last
    (type ? [type] : COMMON).flat_map(&:public_instance_methods)
  end

  def members_of(text)
    with_value(text) { return it.constants + it.singleton_methods if Module === it }
    Object.constants
  end

  # Yields the value of the variable or constant that `text` ends with.
  def with_value(text)
    name = text[VARIABLE] or return
    kind = @binding.eval("defined?(#{name})")
    yield @binding.eval(name) if kind && kind != "method"
  end
end
