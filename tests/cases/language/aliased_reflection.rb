# `eval` and `last_match` reach their caller's locals and match under other names too.
Object.alias_method :evaluate, :eval
class << Regexp; alias latest last_match; end

def evaluated = ("ab" =~ /b/ and evaluate("$~"))
def asked = ("ab" =~ /a/ and Regexp.latest)

def assigned
  number = 1
  number + evaluate("number = 5")
end
p evaluated, asked, assigned
