# Strings of digits count by value, and keep the width of the first.
p ("01".."5").to_a, ("001".."20").count, ("01".."5").include?("03"), "0".upto("00").to_a, ("08".."11").to_a
p ("007"..."010").to_a, ("10".."09").to_a, ("09".."100").last(2), ("01".."12").step(5).to_a
p ("1".."12").max(3), ("a".."e").max(2), ("1".."12").max(3) { _1 <=> _2 }, (1..5).max(0)
