# Patterns that would take exponential or quadratic time to backtrack through.
text = "#{"a" * 20_000}!"
[/\A(\w+\s?)*\z/, /^(a*)*$/, /(a|aa)+\d/, /(?:a?){30}\d/, /a*a*a*\d/, /(?:(?=a*)a)*\d/, /(?:a{1,5})*\d/].each do |pattern|
  p [Regexp.linear_time?(pattern), pattern.match?(text)]
end
p([/(a)\1/, /(?<a>a\g<a>?)/, /(?~ab)/, /(?=(a))/, /(?<=a)b(?!c)/, /(?>a+)b/].map { Regexp.linear_time?(_1) })
