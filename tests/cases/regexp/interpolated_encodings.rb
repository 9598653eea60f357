high = /\xFF/n
[
  -> { /#{high}é/ }, -> { /#{high}#{"é".dup}/ }, -> { /#{"\\xE9".dup.force_encoding("ISO-8859-1")}/ }, -> { /#{"a".b}b/ },
  -> { /#{"é".encode("ISO-8859-1")}+/ }, -> { /#{1.itself}#{:a.itself}#{nil.itself}#{2.5.itself}/ }, -> { /#{"(".dup}/ },
  -> { /#{high}/n }, -> { /#{"\\\\xFF".b}/ }
].each do |make|
  pattern = make.call
  p [pattern.source.b, pattern.encoding, pattern.fixed_encoding?]
rescue RegexpError, ArgumentError
  p :refused
end

begin
  eval("/(?<=a*)b/")
rescue SyntaxError => e
  p e.message.include?("invalid pattern in look-behind")
end
