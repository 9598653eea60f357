# The installed Ruby's ErrorHighlight, with another way to find the node that raised: its own asks RubyVM.
require File.join(RbConfig::CONFIG["rubylibdir"], "error_highlight.rb")

class << ErrorHighlight
  # `nil` is its answer for any code whose source it cannot find.
  def spot(_subject, **) = nil
end
