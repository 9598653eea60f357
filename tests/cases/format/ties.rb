# A Float that is nearly a decimal tie rounds to the even digit, and a Rational is exact.
[2.675, 2.665, 5.015, 5.025, 1.005, 0.005, 1.005 * 3, 0.125, 9.995, 2.675000001, 8316.4788365, 2.675e20].each do |number|
  puts format("%.2f %.6f %.2e %.3g %.16f", *[number] * 5)
end
[1 / 3r, -2 / 3r, 5 / 2r, -1 / 1000r, (10r**30) / 7].each { |number| puts format("%f %.0f %.25f %+08.1f", *[number] * 4) }
