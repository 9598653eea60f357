# What is said of an argument that should have been a module.
[
  -> { Class.new.include(proc {}) }, -> { Class.new.prepend(String) }, -> { Object.new.extend(nil) }, -> { String.include?(1) }
].each do |attempt|
  attempt.call
rescue TypeError => e
  puts e.message
end
