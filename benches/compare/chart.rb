require "cgi/escape"

# Bars of each folder's means, with a line where a peer equals Inlay.
class Chart
  WIDTH = 640
  LEFT = 130
  RIGHT = 56
  TOP = 48
  BAR = 18
  GAP = 14
  COLOURS = { "Ruby" => "#b5402f", "YJIT" => "#2f6db5", "mruby" => "#8a8a8a" }.freeze

  def initialize(means, quantity)
    @means = means.transform_values(&:compact)
    @title = "A peer's #{quantity} as a multiple of Inlay's: past the dashed line, Inlay does better"
    @scale = (WIDTH - LEFT - RIGHT) / [1.0, *@means.values.flat_map(&:values)].max
  end

  def to_svg
    bottom = TOP
    groups = @means.map { |name, ratios| group(name, ratios, bottom).tap { bottom += ratios.size * BAR + GAP } }
    even = (LEFT + @scale).round
    <<~SVG
      <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 #{WIDTH} #{bottom}" width="#{WIDTH}" role="img"
           font-family="sans-serif" font-size="12" fill="#222">
      <title>#{@title}</title>
      <rect width="100%" height="100%" fill="#fff"/>
      #{text(12, 24, @title, %( font-size="14"))}
      #{groups.join("\n")}
      <path d="M#{even} #{TOP - 8}V#{bottom - 6}" stroke="#222" stroke-dasharray="3"/>
      </svg>
    SVG
  end

  private

  def group(name, ratios, top)
    bars = ratios.each_with_index.map { |(peer, ratio), index| bar(peer, ratio, top + index * BAR) }
    [text(12, top + 12, name, %( font-weight="bold")), *bars].join("\n")
  end

  def bar(peer, ratio, top)
    length = (ratio * @scale).round
    text(LEFT - 6, top + 12, peer, %( text-anchor="end")) +
      %(<rect x="#{LEFT}" y="#{top}" width="#{length}" height="#{BAR - 3}" fill="#{COLOURS.fetch(peer)}"/>) +
      text(LEFT + [length, @scale.round].max + 6, top + 12, format("%.2fx", ratio))
  end

  def text(left, baseline, words, style = "") = %(<text x="#{left}" y="#{baseline}"#{style}>#{CGI.escapeHTML(words)}</text>)
end
