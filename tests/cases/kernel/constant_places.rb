module Outer
  FIRST = 1
  class Inner; end
  HIDDEN = Module.new
  private_constant :HIDDEN
end
p [Outer.const_source_location(:FIRST), Object.const_source_location("Outer::Inner")].map(&:last)
p Object.const_source_location(:String), Outer.const_source_location(:Missing)

begin
  module Outer::HIDDEN; end
rescue NameError => e
  puts e.message
end

p proc { it; [binding.implicit_parameters, binding.implicit_parameter_get(:it)] }.call(4)
visible = :main # rubocop:disable Lint/UselessAssignment
p TOPLEVEL_BINDING.local_variable_get(:visible)
