class Integer
  def gcd(_other) = 10**6
end

%i[round floor].each do |name|
  Rational(1, 3).send(name)
rescue ZeroDivisionError
  next
end
puts "survived"

# gc-stress: 1
