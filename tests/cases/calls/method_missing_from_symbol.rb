# Each call of the symbol is missing too, and none of them has a frame.
$VERBOSE = nil
Object.define_method(:method_missing, &:also_missing)
begin
  1.missing
rescue SystemStackError => error
  p error.class
end

# gc-stress: 1
