# Each event, in order, with its line, method and value.
class Shop
  attr_accessor :stock

  def initialize(stock = opening_stock) = @stock = stock

  def opening_stock
    1 + 2
  end

  def cached = @stock

  define_method(:sell) do |count|
    next :none if count == 0

    count
  end

  def first_even(numbers)
    numbers.each do |number|
      return number if number % 2 == 0
    end
    nil
  end

  def guarded
    failing
  rescue IOError
    :rescued
  ensure
    @closed = true
  end

  def failing
    [1].each { raise IOError }
  end

  def early(flag)
    return :early if flag

    begin
      flag = !flag
    end while flag # rubocop:disable Lint/Loop
    :late
  end
end

def trace(*events, &block)
  seen = []
  tracer = TracePoint.new(*events) do |point|
    value = point.return_value if point.event.end_with?("return")
    seen << [point.event, point.lineno, point.method_id, point.defined_class, (value unless Shop === value)].compact.join(" ")
  end
  tracer.enable(&block)
  puts "#{events.inspect}:", seen
end

# Warm, so that caches and compiled code have to stand down.
shop = Shop.new
2000.times { [Shop.new(1).cached, shop.first_even([1, 2]), shop.early(true)] }

trace(:call, :return, :line) do
  Shop.new.cached
  Shop.new(4)
  shop.early(true)
  shop.early(false)
end
trace(:a_call, :a_return) do
  shop.stock = shop.stock - 1
  shop.sell(0)
  [5].each { |number| break number }
  shop.send(:opening_stock)
end
trace(:call, :return, :b_call, :b_return) { shop.first_even([1, 2, 3]) }
trace(:call, :rescue, :b_return, :line) { shop.guarded }
trace(:class, :end) do
  module Aisles # rubocop:disable Lint/ConstantDefinitionInBlock
    class Dairy
      3000.times { |index| index + 1 }
    end

    class << self
      NAME = 1
    end
  end
end

# A tracer that one fiber starts is heard at the very next line of another.
lines = []
tracer = TracePoint.new(:line) { |point| lines << point.lineno if point.path == __FILE__ }
Fiber.new { tracer.enable }.resume
shop.stock = 0
tracer.disable
p lines

# It is also heard in a hot loop that starts it half way.
lines.clear
index = 0
while index < 20_000
  tracer.enable if index == 19_998
  index += 1
end
tracer.disable
p lines

switches = []
TracePoint.new(:fiber_switch) { |point| switches << point.event }.enable { Fiber.new { Fiber.yield }.resume }
p switches

threads = []
TracePoint.new(:thread_begin, :thread_end) { |point| threads << [point.event, point.self.class] }
  .enable(target_thread: nil) { Thread.new { 1 }.join }
p threads

sources = []
TracePoint.new(:script_compiled) { |point| sources << point.eval_script }.enable { 2.times { eval("1 + 1") } }
p sources

# gc-stress: 13
# switches: all
