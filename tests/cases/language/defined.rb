# `defined?` evaluates receivers once, and nothing else.
def noisy = (print "called "; self)
def broken = raise("no")
def with_block = defined?(yield)
local = @set = 1

p defined?(local), defined?(@set), defined?(@unset), defined?($stdout), defined?($unset), defined?(String)
p defined?(Missing), defined?(Float::NAN), defined?(Missing::Inner), defined?(::Object), defined?(puts), defined?(self.puts)
p defined?(1.puts), defined?(noisy.itself.itself), defined?(broken.size), defined?(puts(missing)), defined?([1, Missing])
p defined?(nil), defined?(self), defined?(true), defined?(x = 1), defined?(x += 1), defined?(a && b), defined?(super)
p with_block, with_block {}
"ab" =~ /(a)(x)?/
p defined?($1), defined?($2), defined?($&), defined?($~)
