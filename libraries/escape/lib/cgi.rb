# frozen_string_literal: true

# Ruby 4.0 keeps only the escaping methods of this library.
require "cgi/escape"

warn "warning: Ruby 4.0 has no CGI library beyond cgi/escape, which has been loaded instead" if $VERBOSE
