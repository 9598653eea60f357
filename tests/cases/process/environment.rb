name = Struct.new(:to_str).new("INLAY_CASE")
value = Struct.new(:to_str).new("an unusual value")
ENV[name] = value
p ENV.assoc(name), ENV.rassoc(value), ENV.key(value), ENV.value?(value), ENV.value?(1), ENV.values_at(name, "INLAY_NONE")
p ENV.slice(name, "INLAY_NONE").values
%i[assoc key slice values_at].each do |method|
  ENV.public_send(method, :INLAY_CASE)
rescue TypeError => e
  puts e.message
end
