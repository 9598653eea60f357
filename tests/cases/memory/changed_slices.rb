# A long array is sliced and changed over and over, among collections. New elements must stay alive in each copy.
rest = Array.new(36_000) { "item #{_1}" }
GC.start
kept = []
300.times do |round|
  rest = rest[2..]
  case round % 4
  when 0 then rest[0..0] = ["first #{round}", "second #{round}"]
  when 1 then rest[round] = "stored #{round}"
  when 2 then rest << "pushed #{round}"
  else rest.instance_variable_set(:@note, "note #{round}") && rest.insert(round, "inserted #{round}")
  end
  kept << rest if round % 49 == 0
  GC.start(full_mark: false) if round % 3 == 0
  Array.new(200) { "garbage #{_1}" }
end
kept.each { |list| p [list.size, list.join.sum(32), list.instance_variable_get(:@note)] }
