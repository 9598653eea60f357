$LOAD_PATH.unshift("#{__dir__}/fixtures/own")
2.times { p require("benchmark") }
p Benchmark.own?, Benchmark.respond_to?(:measure)
p require("singleton"), defined?(Singleton)
