# The system's flag for a descriptor that does not block. An IO's own methods wait whatever it says.
require "fcntl"

class IO
  def nonblock? = fcntl(Fcntl::F_GETFL).anybits?(Fcntl::O_NONBLOCK)

  def nonblock=(flag)
    others = fcntl(Fcntl::F_GETFL) & ~Fcntl::O_NONBLOCK
    fcntl(Fcntl::F_SETFL, flag ? others | Fcntl::O_NONBLOCK : others)
  end

  def nonblock(flag = true)
    before = nonblock?
    self.nonblock = flag
    yield self
  ensure
    self.nonblock = before unless before.nil?
  end
end
