# Libraries look for these keywords, and replace the method if they are missing.
keywords = ->(method) { method.parameters.filter_map { |kind, name| name if kind == :key } }
p keywords[Kernel.instance_method(:warn)], keywords[Queue.instance_method(:pop)]
p Array.instance_method(:each_slice).parameters
