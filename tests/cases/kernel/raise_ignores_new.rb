# `raise` makes its exception without a class's own `new`.
class Coded < StandardError
  def self.new(code) = super("code #{code}")
end

class Sealed < StandardError
  private_class_method :new
end

def RuntimeError.new(*) = 1

[-> { raise Coded, 7 }, -> { raise Coded.new(7) }, -> { raise Sealed }, -> { raise "text" }, -> { raise RuntimeError }].each do |attempt|
  attempt.call
rescue => e
  p e
end
