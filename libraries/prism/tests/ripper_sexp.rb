require "ripper"

DATA.each_line(chomp: true) { |source| p Ripper.sexp(source) }
p Ripper.sexp("class A\n  def b\n    1\n  end\nend\n"), Ripper.sexp("<<~A\n  b\n   c\nA\n")
__END__

1 +
a = 1; a.b += 1; a[1] ||= 2; A::B = 3; a, (b, *c), d = 1, *e
a; a?; a(); a 1, *b, c: 2, &d; a.b; a&.b(1,); a::B; a.(); a[1]; a.b c do |d, e = 1; f| end
-1; -a; !a; not a; not(); a && b or c; a ? b : c; (1..); defined?(a)
"a#{b}c#@d" 'e'; :a; :"b#{c}"; ?a; `a`; /a#{b}/i; %w[a b]; %I[a b#{c}]; {a: 1, "b": 2, c => d, **e}; []
if a then b elsif c; d else e end; a unless b; while a do b end; for a, b in c do end
case a when 1, *b then c else d end; begin a; rescue A, B => e; b; else c; ensure d; end; a rescue b
def a(b, c = 1, *d, e, f:, g: 2, **h, &i) yield j; super; return 1, 2 end; def self.a(...) = b(...)
class A < B; end; module C::D; end; class << self; end; alias a b; undef a, :b; ->(a) { a }
case a; in [1, *b] then 1; in {c: Integer => d, **nil}; in A(1) | nil if e; in [*, 1, *]; end; a => b
