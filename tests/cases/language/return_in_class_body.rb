# A block in a class body has no method to return from, but one in `class << object` within a method has.
begin
  class Example
    1.times { return }
  end
rescue LocalJumpError => error
  p error.reason
end

def from_singleton
  class << Object.new
    1.times { return :returned }
  end
end
p((from_singleton rescue $!.class))
