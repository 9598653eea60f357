# A bare `private` in an `eval` lasts to the end of that string, and `eval` takes its receiver for `self`.
class Account
  eval("private; def hidden = 1; attr_reader :secret; [1].each { def also_hidden = 1 }")
  def shown = 1

  private

  eval("def still_hidden = 1; public; def opened = 1")
  def closed = 1
end
p Account.public_instance_methods(false).sort, Account.private_instance_methods(false).sort
p Kernel.eval("self"), 7.send(:eval, "[self, [1].map { self }]"), eval("self")

class Base; INHERITED = :base; OWN = :base; end
class Plan < Base; OWN = :plan; end
module Billing
  OWN = INHERITED = :billing
  p Plan.new.instance_eval("[OWN, INHERITED, Module.nesting.size]")
end
