# The message names the line of the cause, though what follows from it may lie before.
["def a\n  b(1,\n  [1, )\nend", "class A\n  def b\n    1 +* 2\n", "if a\n  1\n\n"].each do |source|
  eval(source, nil, "page.erb", 1)
rescue SyntaxError => e
  puts e.message[/\A\S+/]
end
