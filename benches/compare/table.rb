# The results in Markdown, with each folder's geometric means.
class Table
  def initialize(results, peers, unit)
    @groups = results.group_by(&:group)
    @peers = peers
    @unit = unit
  end

  # For each folder, each peer's mean over the programs that it could run.
  def means
    @groups.transform_values do |results|
      @peers.to_h { |peer| [peer, geometric_mean(results.filter_map { it.ratios[peer] })] }
    end
  end

  def to_s
    rows = @groups.flat_map do |group, results|
      results.map { row("#{group}/#{it.name}", format("%.2f", it.cost), *it.ratios.values.map { ratio(it) }) } <<
        row("**#{group}, mean**", "", *means[group].values.map { "**#{ratio(it)}**" })
    end
    [row("Program", "Inlay, #{@unit}", *@peers), "|---|#{"--:|" * (@peers.size + 1)}", *rows].join("\n")
  end

  private

  def geometric_mean(ratios) = (Math.exp(ratios.sum { Math.log(it) } / ratios.size) unless ratios.empty?)
  def ratio(number) = number ? format("%.2fx", number) : "-"
  def row(*cells) = "| #{cells.join(" | ")} |"
end
