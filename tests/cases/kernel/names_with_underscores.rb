# A program's own method may have any name, and changes no built-in one.
class Money
  include Comparable
  attr_reader :cents

  def initialize(cents) = @cents = cents
  def <=>(other) = __compare(other)
  def __compare(other) = cents <=> other.cents
  def __raise(*) = :swallowed
end
one, two = Money.new(1), Money.new(2)
p one.between?(one, two), two.clamp(one, one).cents
begin
  one.clamp(two, one)
rescue ArgumentError => e
  puts e.message
end

# A literal with methods of its own is no longer chilled.
text = "a"
def text.shout = upcase
p (+text).shout # rubocop:disable Lint/ParenthesesAsGroupedExpression
