# A few frames are the same as that part of all the frames, through built-in methods too.
def parts
  all = caller(0).drop(1)
  p [[1, 0], [1, 1], [2, 1], [3, 2], [1, 99], [all.size + 1, 1], [all.size + 2, 1]].then { |choices|
    choices.map { |start, length| caller(start, length) == caller(0)[start, length] }.uniq
  }
  p caller(1..1) == all[0..0], caller(2...4) == all[1...3], caller(3..1), caller(99..100), caller(1..-2) == all[..-2]
  puts caller_locations(2, 1).map(&:base_label)
end

{ a: 1 }.each_value { [1].map { parts } }
