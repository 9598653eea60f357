# The commands that run when a global variable is assigned, the latest first.
module Kernel
  def self.__tracers = @tracers ||= {}

  # A command's own assignments to the variable run none.
  def __run_tracers(name, value)
    __unless_visiting(:__run_tracers, name) do
      Kernel.__tracers[name].dup.each { |command| String === command ? TOPLEVEL_BINDING.eval(command) : command.call(value) }
    end
  end

  def __untrace(name, command)
    raise NameError.new("undefined global variable #{name}", name) unless Kernel.global_variables.include?(name)

    traced = __traced_name(name)
    commands = Kernel.__tracers.fetch(traced, [])
    index = commands.index { |other| __identical?(other, command) }
    removed = command.nil? ? commands.slice!(0..) : index && [commands.delete_at(index)]
    __set_traced(traced, false) if traced && commands.empty? && Kernel.__tracers.delete(traced)
    removed
  end

  module_function

  def trace_var(name, command = (is_omitted = true), &block)
    raise ArgumentError, "tried to create Proc object without a block" if is_omitted && !block
    return __untrace(__as_symbol(name), nil) if command.nil?

    name = __traced_name(name) || __as_symbol(name)
    (Kernel.__tracers[name] ||= []).unshift(is_omitted ? block : command)
    __set_traced(name, true)
  end

  def untrace_var(name, command = nil) = __untrace(__as_symbol(name), command)
end
