# Symbols as literals and as text.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

show { %i[a a= a? A= + +@ [] []= ! != =~ ** ` $1 $~ $-w $-ww @a @@a @1 @a? é a?= = && $ $0 $01 1a a-b] }
show { [:"", :"a b", :"\n", { a?: 1, "a=": 2, "+": 3, A: 4, "@a": 5, é: 6 }] }
show { [:héllo.length, :héllo[1], :héllo[1..2], :a.upcase, :A.downcase, :ab.capitalize, :aB.swapcase, :az.succ, :"".empty?] }
show { [:a <=> :b, :a <=> "a", :a.casecmp(:A), :é.casecmp?(:É), :a.casecmp("a"), :a == :a, :a.hash == "a".to_sym.hash] }
show { [:abc.start_with?("ab"), :abc.end_with?("x"), :abc =~ /c/, :abc.match(/(b)/)[1], $1, :abc.match?(/x/)] }
show { [:a.encoding, :é.encoding, :a.name.frozen?, :a.name.equal?(:a.name), :a.to_s.frozen?, :upcase.to_proc.call("a")] }
