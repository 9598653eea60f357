# An error that passes through hot frames leaves their closures with the variables that they had.
KEPT = []
def descend(depth, round)
  value = "#{round}:#{depth}"
  KEPT << -> { value }
  begin
    value += "!"
  rescue IndexError
    value = :unreached
  end
  return descend(depth - 1, round) if depth > 0

  round.even? ? raise(IndexError) : throw(:out)
end

900.times do |round|
  catch(:out) { descend(3, round) }
rescue IndexError
  Array.new(8) { it.to_s }
end
p KEPT.size, KEPT.last(8).map(&:call), KEPT.sum { it.call.size }
