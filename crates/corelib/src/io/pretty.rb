# `pp` loads its library when it is first called, and that replaces these.
module Kernel
  def pretty_inspect = __require_pp && pretty_inspect

  module_function

  def pp(*objects) = __require_pp && Kernel.pp(*objects)
end

module Kernel
  def __require_pp = Kernel.require("pp") || defined?(::PP) || raise(LoadError, "cannot load such file -- pp")
end
