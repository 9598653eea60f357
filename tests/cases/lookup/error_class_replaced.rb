require "json"
require "strscan"

$VERBOSE = nil

def failure
  yield
rescue StandardError => e
  e.class
end

scanner = Class.new(StringScanner) { const_set(:Error, Array) }
p(failure { scanner.new("a").unscan })

JSON.const_set(:ParserError, String)
p(failure { JSON.parse("{") })

Errno.const_set(:ENOENT, Hash)
p failure { File.read("no such file") } <= SystemCallError

# gc-stress: 1
