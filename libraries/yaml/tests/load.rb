require "yaml"

ENV["TZ"] = "UTC"

def show
  p yield
rescue Psych::SyntaxError => e
  p [e.message, e.line, e.column, e.offset]
rescue StandardError => e
  p e
end

p YAML.unsafe_load(<<~TEXT)
  [~, Null, yes, oFF, y, 1_000, 0x1F, 017, 08, 0b11, 1., -.5, 1e3, 1.0e+3, -.INF, 1:30:30, 1.2.3, 2001-2-3, 2001-02-31,
   2001-02-03T04:05:06Z, 2001-02-03 04:05:06.5 -05:00, ":a", !!str 1, !!float 1, !binary YQ==, !t, !t x, "a!, b"]
TEXT
config = <<~TEXT
  base: &base {size: 1, name: !ruby/symbol plain}
  extra: &extra {size: 2, more: [a]}
  both:
    <<: [*base, *extra]
    name: >
      folded
      text
TEXT
p YAML.load(config, aliases: true, symbolize_names: true)
show { YAML.load(config) }
show { YAML.safe_load(config, aliases: true) }
show { YAML.load("a: *none", aliases: true) }
show { YAML.load("day: 2001-02-03") }
p YAML.safe_load("day: 2001-02-03", permitted_classes: [Date]), YAML.load("- a", freeze: true).then { [_1, _1[0]].all?(&:frozen?) }
p YAML.load(""), YAML.unsafe_load(""), YAML.load("# a", fallback: {}), YAML.load_stream("1\n---\n[2]\n...\n")
p YAML.load("&a [*a]", aliases: true), YAML.parse("a: [b]").root.children[1].then { [_1.style, _1.start_column] }

["a: |\n  x\n  y", "a: |+\n  x\n ", "a: >-\n  x", "a: 1\r\nb: |\r\n  x\r\n", "\u{FEFF}- a", "\u{FEFF}a: 1\nb: 2".b, "a: [",
 "a: b: c", "a:\n\t- b", "x: 1\na: 'x", "- a\nb: 1", "a: é\x01", "a: \xFF"].each { |text| show { YAML.load(text) } }
show { YAML.load("[", filename: "list.yml") }

class Account
  yaml_tag "!account"
  def init_with(coder) = @owner = coder["owner"].upcase
  def inspect = "#<Account #{@owner}>"
end
p YAML.load("!account {owner: kim}", permitted_classes: [Account])
show { YAML.load("!account {owner: kim}") }
show { YAML.unsafe_load("!ruby/object:Missing {}") }
