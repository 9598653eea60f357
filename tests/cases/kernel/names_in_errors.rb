# A NameError calls a class what the class calls itself, and gives a bad name back as it came.
def caught = (yield rescue $!)
named = Class.new { def self.name = "Fancy" }
broken = Class.new { def self.name = absent }
puts caught { named.absent }.message, caught { named.new.absent }.message, caught { named::Absent }.message
p caught { Class.new { def self.name = 1 }.new.absent }.message.sub(/0x\h+/, ""), caught { broken.new.absent }.name
p caught { instance_variable_get("bad") }.name, caught { instance_variable_get(:bad) }.name
p caught { Object.class_variable_get("bad") }.name, caught { Object.const_get(:Absent) }.name

error = caught { { colour: 1 }.fetch(:color) }
p error.detailed_message(highlight: false), error.detailed_message(highlight: false, did_you_mean: false), error.message
