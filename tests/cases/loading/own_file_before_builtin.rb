$LOAD_PATH.unshift("#{__dir__}/fixtures/own")
p require("benchmark"), require("benchmark"), Benchmark.own?, Benchmark.respond_to?(:measure)
p require("singleton"), defined?(Singleton)
