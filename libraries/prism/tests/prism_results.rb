require "prism"
require "stringio"

result = Prism.parse("# coding: binary\n# about x\nx = 1 # one\n=begin\ntext\n=end\n__END__\nrest")
p result.success?, result.encoding, result.magic_comments, result.warnings, result.data_loc.slice
p result.comments.map { [_1.class, _1.slice, _1.trailing?] }
result.attach_comments!
write = result.value.statements.body.first
p write.leading_comments.map(&:slice), write.trailing_comments.map(&:slice)

p Prism.parse("a = (1 +", line: 7).errors.map { [_1.type, _1.location.start_line, _1.level] }.first
p Prism.parse_success?("1 +"), Prism.parse_failure?("\xff"), Prism.parse_success?("yield", partial_script: true)
p Prism.parse("a", scopes: [[:a]]).value.statements.body.first.type
p Prism.parse_success?("f(*)", scopes: [Prism.scope(forwarding: [:*])])
p Prism.parse("__FILE__", filepath: "here.rb").value.statements.body.first.filepath
p Prism.parse("'a'", frozen_string_literal: true).value.statements.body.first.frozen?
p Prism.parse("[1]", freeze: true).value.statements.body.frozen?
p Prism.lex("a do |b| {c: `d`} end # e\nf").value.map { |token, state| [token.type, token.value, state] }
p Prism.parse_lex("a 1").value.then { |tree, tokens| [tree.type, tokens.size] }
p Prism.parse_file(__FILE__).value.statements.body.first.slice, Prism.parse_file_comments(__FILE__)
stream = StringIO.new("1\n__END__\nleft")
p Prism.parse_stream(stream).value.slice, stream.read

[[1, {}], ["", { colour: 1 }], ["", { version: "2" }], ["", { scopes: [1] }], ["", { command_line: "z" }]].each do |source, options|
  Prism.parse(source, **options)
rescue TypeError, ArgumentError => e
  p e
end
