# The largest 16-bit number is an ordinary count of arguments.
def count(*arguments) = arguments.size
def forward(...) = count(...)

[65_534, 65_535, 65_535, 65_536].each do |size|
  arguments = Array.new(size, 1 << 60)
  p [count(*arguments), forward(*arguments), proc { |*all| all.size }.call(*arguments)]
end

# gc-stress: 1
