# A location knows where its file was when it was loaded.
place = caller_locations(0).first
Dir.chdir("/") { p place.absolute_path == File.join(__dir__, File.basename(__FILE__)) }
p eval("caller_locations(0).first.absolute_path", binding, "made_up.rb", 1)
