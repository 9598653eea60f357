# A literal with no magic comment is chilled: `+` copies it until it has been changed, and that change is a deprecation.
def kept?(text) = (+text).equal?(text)

changes = {
  append: ->(text) { text << "x" }, store: ->(text) { text[0] = "x" }, replace: ->(text) { text.replace("x") },
  upcase: :upcase!.to_proc, encoding: ->(text) { text.force_encoding("BINARY") }, nothing: :size.to_proc
}
changes.each { |name, change| p [name, kept?("text".tap(&change))] }
p kept?("a" "b"), kept?("a#{1}"), kept?("a".dup), kept?("a".clone), kept?("a" + "b"), kept?(:name.to_s), kept?(+"a") # rubocop:disable Lint/ImplicitStringConcatenation
p kept?(eval("# frozen_string_literal: false\n'a'")), kept?(%w[a].first), kept?([].inspect), "a".frozen?

def Warning.warn(message, category: nil) = puts(message[/warning: .*?future/])
Warning[:deprecated] = true
text = "a"
text << "b" << "c"
text = "a"
text[0] = "b"
:name.to_s << "!"
"a".dup << "b"
+"a" << "b"
p text
