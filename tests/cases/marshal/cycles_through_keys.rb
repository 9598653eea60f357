# An object that sits in its own Set, and hashes by a field, is found there after a Marshal round trip.
class Member
  attr_accessor :id, :group
  def hash = id.hash
  def eql?(other) = id == other.id
end
member = Member.new
member.id = 7
member.group = Set[member]
copy = Marshal.load(Marshal.dump(member))
p copy.group.include?(copy), copy.group.size

# The same for a Hash's key, and for an object of a built-in class.
member.group = { member => :found }
copy = Marshal.load(Marshal.dump(member))
p copy.group[copy]

class Label < String
  attr_accessor :id, :index
  def hash = id.hash
  def eql?(other) = id == other.id
end
label = Label.new("text")
label.id = 3
label.index = { label => :found }
copy = Marshal.load(Marshal.dump(label))
p copy.index[copy]
