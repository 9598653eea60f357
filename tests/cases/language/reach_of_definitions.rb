# Where `return`, visibility and definition hooks reach, in the corners.
def attempt = (yield rescue "#{$!.class}: #{$!.message}")

def from_singleton_body
  class << Object.new
    return :inner
  end
  :outer
end
p from_singleton_body

module Front
  def only_here = 1
end
class Behind
  prepend Front
end
p(attempt { Behind.send(:private, :only_here) })
p(attempt { Class.new(Behind) { private :only_here }.private_method_defined?(:only_here) })

class Amount < Numeric; end
p(attempt { Amount.new.define_singleton_method(:twice) { 2 } })
p(attempt { missing_method() })
p(attempt { Fiber.yield })
