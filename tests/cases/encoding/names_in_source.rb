# In a source that is not UTF-8, a symbol names the method, keyword, variable or constant of the same spelling.
require_relative "../io/fixtures/scratch"

source = <<~'RUBY'
  class Café
    attr_accessor :thé

    def prix(quantité: 1, **rest) = [quantité, rest[:été]]
    def né = @thé
  end
  café = Café.new
  café.thé = 5
  p café.public_send(:né), café.instance_variable_get(:@thé), café.respond_to?("né")
  p café.prix(quantité: 2, été: 3), café.prix(**{ quantité: 4 })
  p Object.const_get(:Café) == Café, café.instance_variables[0].encoding
  p binding.local_variable_get(:café) == café, ({ été: 1 } in { été: 1 })
RUBY
File.binwrite("latin.rb", "# encoding: ISO-8859-1\n#{source}".encode("ISO-8859-1"))
load "./latin.rb"
