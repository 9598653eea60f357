require "base64"
require "cgi/escape"
require "erb/escape"

text = %(<a href="x?é=1&y='2'">~*-._ +</a>)
p CGI.escapeHTML(text), CGI.unescapeHTML(CGI.escapeHTML(text)) == text, ERB::Escape.html_escape(text)
p CGI.escape(text), CGI.escapeURIComponent(text), CGI.unescape("a+%C3%A9%2%zz"), CGI.unescapeURIComponent("a+%20")
p CGI.unescapeHTML("&#233;&#X41;&nbsp;&apos;&#;&am&amp;&#99999999999999;&#1114112;"), CGI.unescapeHTML("&#233;".b)
p CGI.unescape("%FF").encoding, CGI.unescape("%FF".b).encoding, CGI.unescape("%FF", "BINARY").encoding
p CGI.escapeElement("<a href=x><B></a><ab>", "A"), CGI.unescapeElement("&lt;a x=&quot;&gt;&lt;B&gt;&lt;/a&gt;", ["A"])
plain = "plain"
p ERB::Escape.html_escape(plain).equal?(plain), CGI.h(plain).equal?(plain), ERB::Escape.html_escape(:<)

p Base64.encode64("x" * 50), Base64.strict_encode64("\xFF\xFE"), Base64.urlsafe_encode64("\xFF\xFE", padding: false)
p Base64.decode64("YW\nJj!"), Base64.urlsafe_decode64("__4"), Base64.urlsafe_decode64("__4=")
p((Base64.strict_decode64("YQ") rescue $!), (Base64.urlsafe_decode64("YQ=") rescue $!))
p CGI.unescapeHTML("&#xD800;a&#57343;"), CGI.unescapeHTML("&#xD800;".b)
