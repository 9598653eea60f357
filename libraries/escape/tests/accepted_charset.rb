# What is unescaped is in the charset that CGI accepts, where it is valid there.
require "cgi/escape"

p CGI.unescapeURIComponent("%C3%A9").encoding
CGI.class_variable_set(:@@accept_charset, "ISO-8859-1")
p CGI.unescape("%E9").encoding, CGI.unescapeURIComponent("%C3%A9", "UTF-8")
