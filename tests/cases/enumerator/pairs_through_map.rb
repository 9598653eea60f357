# Which of a Hash's enumerators hand a key and its value apart to a lambda of two parameters.
%i[each map collect find detect flat_map sort_by each_entry].each do |name|
  p [name, { 1 => 2 }.public_send(name).map(&->(key, value) { [value, key] })]
rescue ArgumentError => e
  p [name, e.class]
end
p({ 1 => 2 }.map.map.map(&->(key, value) { key + value }), { 1 => 2 }.map.map(&->(pair) { pair }))
