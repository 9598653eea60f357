# A fiber scheduler is asked for the addresses of names, and not of numbers.
require "socket"

class Scheduler
  %i[block unblock io_wait kernel_sleep fiber_interrupt].each { |hook| define_method(hook) { |*| raise hook.to_s } }
  def fiber(&) = Fiber.new(&).tap(&:resume)
  def address_resolve(name) = { "known.invalid" => ["127.0.0.2", "127.0.0.3"] }[name]
end

Fiber.set_scheduler(Scheduler.new)
Fiber.schedule do
  %w[known.invalid 127.0.0.1 unknown.invalid].each do |host|
    p Addrinfo.getaddrinfo(host, 80, nil, :STREAM).map(&:ip_unpack)
  rescue SocketError => e
    p e.class
  end
end
