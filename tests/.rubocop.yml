inherit_from: ../.rubocop.yml

# A case tries the edges of a method: `a <=> a`, `0.times`, a loop that is left at once.
Lint/BinaryOperatorWithIdenticalOperands:
  Enabled: false
Lint/LiteralInInterpolation:
  Enabled: false
Lint/UnreachableLoop:
  Enabled: false
Lint/UselessTimes:
  Enabled: false
# `p list.map { … }` is how a case prints.
Lint/AmbiguousBlockAssociation:
  Enabled: false
