# The installed Ruby's ErrorHighlight keeps its settings in the current Ractor, and there are none here.
module ErrorHighlight
  Ractor = Struct.new(:current).new({})
  private_constant :Ractor
end

require File.join(RbConfig::CONFIG["rubylibdir"], "error_highlight.rb")
