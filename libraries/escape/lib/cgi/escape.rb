# frozen_string_literal: true

class CGI
  # The encoding of what is unescaped, which the gem lets a program set.
  @@accept_charset = Encoding::UTF_8 unless defined?(@@accept_charset)

  TABLE_FOR_ESCAPE_HTML__ = "'&\"<>".chars.zip(%w[&#39; &amp; &quot; &lt; &gt;]).to_h

  module Escape
    # Escapes the tags of the named elements, and leaves the rest of the text alone.
    def escapeElement(string, *elements)
      return string if (elements = elements.flatten).empty?

      string.gsub(%r{</?(?:#{elements.join("|")})\b[^<>]*+>?}i) { |tag| CGI.escapeHTML(tag) }
    end

    def unescapeElement(string, *elements)
      return string if (elements = elements.flatten).empty?

      string.gsub(%r{&lt;/?(?:#{elements.join("|")})\b(?:(?!&[lg]t;).)*+(?:&gt;)?}im) { |tag| CGI.unescapeHTML(tag) }
    end

    alias h escapeHTML
    alias escape_html escapeHTML
    alias unescape_html unescapeHTML
    alias escape_uri_component escapeURIComponent
    alias unescape_uri_component unescapeURIComponent
    alias escape_element escapeElement
    alias unescape_element unescapeElement
  end

  include Escape
  extend Escape
end
