# A subclass that normalises its members sees every one that comes or goes.
class Tags < Set
  def add(tag) = super(tag.downcase)
  def delete(tag) = super(tag.downcase)
  def include?(tag) = super(tag.downcase)
end

def tags = Tags.new(%w[A b])

p tags, Tags["X"], Tags.new(Set["Y"]), Tags.new(%w[a]) { "#{it}Z" }
p tags.merge(%w[C], Set["D"]), tags | %w[B E], tags & %w[A Q], tags - %w[A], tags.subtract(%w[B])
p tags.add?("A"), tags.add?("C"), tags.delete?("B"), tags.delete?("C")
p tags.replace(%w[R]), tags.replace(Set["S"]), (tags ^ %w[a c]).sort

class Logged < Set
  def delete(item) = super.tap { puts "deleted #{item}" }
end
p Logged[1, 2, 3].delete_if(&:odd?), Logged[1, 2, 3].keep_if(&:odd?), Logged[1].reject!(&:even?)
