# Rounding a number that lies far below the last place that is kept.
require "bigdecimal"

%i[up ceiling floor].each do |mode|
  p(%w[1e-18 -1e-19 1e-30].flat_map { |text| [8, 9, 18].map { |places| BigDecimal(text).round(places, mode) } })
end
p BigDecimal(5).round(-9, :up), BigDecimal(5).round(-10, :up)
