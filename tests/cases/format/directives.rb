# Every conversion and flag of format, and its errors.
def show
  p yield
rescue StandardError => e
  puts "#{e.class}: #{e.message}"
end

%w[%d %5d %-5d| %05d %+d %.3d %8.3d %08.3d %.0d %x %#x %#X %+x %010x %.10x %#010x %o %#o %b %#b %08b].push("% d", "% x").each do |template|
  show { [0, 42, -1, -255, 2**64, -(2**64)].map { |number| format(template, number) } }
end
%w[%f %.0f %#.0f %10.2f %-10.2f| %+010.2f %e %.0E %#.0e %g %G %#g %.10g %a %.2a %A].each do |template|
  show { [0.0, -0.0, 2.5, -1234.5678, 1e-5, 1e20, 7, 1 / 0.0, 0 / 0.0].map { |number| format(template, number) } }
end
show { [format("%d %d %f", 3.9, "0x1f", "1.5"), format("%.2f", 10**25 + 1), format("%.30f", 0.1)] }
show { [format("%5s|%-5s|%.2s|%p|%s", "é", :a, "héllo", nil, nil), format("%c%c%3c", 233, "hi", 65), format("100%%")] }
show { [format("%2$s %1$s", 1, 2), format("%*d|%-*d|%.*f", 4, 1, 4, 2, 1, 0.25), format("%1$*2$d", 1, -3), "%s-%s" % [1, 2], "%s" % nil] }
show { format("%<a>5.1f %{b} %-3{b}|", a: 1, b: :x) }
["%", "%y", "%d %d", "%1$s %s", "%s %1$s", "%<a>s", "% %", "%5-d", "%.2.2d", "%<a", "%99999999999d"].each do |template|
  show { format(template, 1) }
end
show { format("%<a>s", {}) }
show { format("%d", nil) }
show { format("%d", "x") }
show { format("%c", -1) }
