# When a module already in use has another prepended to it, later changes to
# either module still reach warm call sites in every class and object that uses it.
module Pricing
  def price = 100
end

module Tax; end

class Book; include Pricing; end

class Gift
  prepend Pricing
  def price = 1
end

class Bundle < Book
  def price = super * 2
end

ITEMS = [Book.new, Gift.new, Bundle.new, Object.new.extend(Pricing)]

def report(label)
  book, gift, bundle, single = ITEMS
  puts "#{label}: #{Array.new(200) { [book.price, gift.price, bundle.price, single.price] }.uniq}"
end

report "start"
Pricing.prepend(Tax)
report "empty Tax prepended"
module Pricing
  def price = 300
end
report "Pricing reopened"
module Tax
  def price = super + 20
end
report "Tax gains the method"
module Tax
  def price = super + 50
end
report "Tax reopened"
Tax.remove_method(:price)
report "Tax emptied"
puts "ancestors: #{Bundle.ancestors.take(4)} #{Gift.ancestors.take(3)}"

# gc-stress: 1
