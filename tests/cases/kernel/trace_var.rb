# Commands that run when a global is assigned.
def assign(value) = $traced = value
200.times { assign(it) }

alias $other $traced
command = ->(value) { p [:first, value] }
trace_var(:$traced, command)
trace_var(:$other) { |value| $traced = value + 1 }
trace_var("$traced", "p :text")
assign(1)
p $traced, untrace_var(:$traced, command) == [command], untrace_var(:$traced, command), untrace_var(:$other).size
assign(5)
p $traced

[-> { trace_var(:$traced) }, -> { untrace_var("$never_named") }].each do |misuse|
  misuse.call
rescue ArgumentError, NameError => e
  p e.class
end
