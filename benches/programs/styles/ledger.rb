# Measures a back-office job: JSON in and out, hashes of hashes, times, exact fractions and big integers.

require "json"

RATES = { "EUR" => 1r, "USD" => 0.92r, "GBP" => 1.17r, "JPY" => 0.0061r }.freeze
START = Time.utc(2025, 1, 1)

random = Random.new(5)
lines = Array.new((20_000 * Float(ARGV[0] || 1)).ceil) do |id|
  at = (START + random.rand(365 * 86_400)).strftime("%Y-%m-%d %H:%M:%S")
  amount = { value: format("%d.%02d", *random.rand(100_000).divmod(100)), currency: RATES.keys.sample(random:) }
  JSON.generate({ id:, at:, amount:, account: "AC#{random.rand(200)}", tags: %w[card cash fee tax].sample(2, random:) })
end

def check_digits(account, id) = 98 - "#{account}#{id}#{"0" * 20}".each_char.map { it.to_i(36) }.join.to_i % 97

entries = lines.map do |line|
  entry = JSON.parse(line, symbolize_names: true)
  euros = (entry.dig(:amount, :value).to_r * RATES.fetch(entry.dig(:amount, :currency))).round(2, half: :even)
  at = Time.utc(*entry[:at].split(/[- :]/).map(&:to_i))
  entry.except(:amount).merge(at:, euros:, check: check_digits(*entry.values_at(:account, :id)))
end

weekend, weekday = entries.partition { it[:at].saturday? || it[:at].sunday? }
months = weekday.sort_by { it[:at] }.group_by { it[:at].strftime("%b") }.transform_values do |month|
  by_tag = month.each_with_object(Hash.new(0)) { |entry, sums| entry[:tags].each { sums[it] += entry[:euros] } }
  { total: month.sum { it[:euros] }.to_f, top: by_tag.max_by(&:last).first, checks: month.sum { it[:check] } }
end
puts weekend.size, JSON.pretty_generate(months.first(2).to_h)
