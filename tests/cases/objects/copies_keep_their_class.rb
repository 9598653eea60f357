class Params < Hash; end
class Text < String; end

params = Params[a: 1, b: nil]
params.default = 3
params.instance_variable_set(:@source, :form)
copy = params.compact
p copy, copy.class, copy.default, copy.instance_variables, params, Params.new.compact.class

text = Text.new("é")
p [text.encode("UTF-16LE"), text.encode, text.encode(xml: :text), Text.new("a").encode("US-ASCII")].map(&:class)
p text.encode("UTF-16LE").bytes, text.encode("UTF-16LE").encoding
