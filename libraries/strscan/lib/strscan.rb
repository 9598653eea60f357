# frozen_string_literal: true

class StringScanner
  # The release of Ruby's own library whose behaviour this one has.
  Version = "3.1.6"
  Id = "$Id$"

  class Error < StandardError
  end
end

ScanError = StringScanner::Error unless defined?(ScanError)
