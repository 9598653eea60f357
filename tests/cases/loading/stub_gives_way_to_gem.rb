# Ruby 4.0 has only a stub of cgi, so that the gem of that name can replace it.
$LOAD_PATH.unshift("#{__dir__}/fixtures/gem")
require "cgi"
p CGI.parse("a=b")
