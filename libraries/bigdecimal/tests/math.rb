require "bigdecimal/math"
p BigMath.PI(12).round(10), BigMath.sin(BigDecimal("1"), 12).round(10), BigMath.PI(60), BigMath.E(30)

numbers = %w[0 0.5 -0.999999 1 1e-8 3.14159265358979 -12.345 1000].map { BigDecimal(_1) } + [2, Rational(1, 3)]
%i[
  sqrt cbrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh log log2 log10 log1p exp expm1 erf erfc gamma lgamma
].each do |name|
  results = numbers.map do |number|
    BigMath.public_send(name, number, 20)
  rescue Math::DomainError, FloatDomainError => e
    e.class
  end
  puts "#{name}: #{results.join(" ")}"
end
p BigMath.atan2(-1, -2, 20), BigMath.hypot(3, 4, 20), BigMath.frexp(BigDecimal("123.4")), BigMath.ldexp(BigDecimal("1.5"), 3)
p(Class.new { include BigMath }.new.instance_eval { [sqrt(2, 10), log(2, 10), PI(10)] })
p(%i[sqrt cbrt sin tan asin atan sinh tanh asinh atanh log1p expm1 erf].to_h { [_1, BigMath.public_send(_1, BigDecimal("-0"), 10)] })
