# A fiber waits for the file that another is in the middle of loading.
require_relative "fixtures/scheduler"
autoload :SlowClass, "#{__dir__}/fixtures/slow_class"

def answer = SlowClass.answer

Fiber.set_scheduler(Scheduler.new)
3.times { Fiber.schedule { p answer } }
Fiber.scheduler.close
2.times { Fiber.schedule { p [require_relative("fixtures/slow_file"), $is_loaded] } }
