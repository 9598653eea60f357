# Results that need no last digit of the C library's own.
p [27, -8, 0.0, -0.0, 1e-300, Float::INFINITY].map { Math.cbrt(it).then { |root| root.finite? ? root.round(110) : root } }
p [Math.gamma(5.5), Math.erf(0.5), Math.erfc(2), Math.asinh(0.3), Math.acosh(1.3), Math.atanh(0.3)].map { it.round(12) }
p [-0.5, -0.0, 0.0, -1, 3].map { Math.lgamma(it).then { |log, sign| [log.finite? ? log.round(12) : log, sign] } }
