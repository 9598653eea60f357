# Measures puzzle-style code: grids, coordinates as array keys, Set, a binary heap and destructuring.

STEPS = [[0, 1], [1, 0], [0, -1], [-1, 0]].freeze

class Heap
  def initialize = @items = []
  def empty? = @items.empty?

  def push(item)
    index = (@items << item).size - 1
    while index > 0 && (@items[parent = (index - 1) / 2] <=> item) > 0
      @items[index], @items[parent] = @items[parent], item
      index = parent
    end
  end

  def pop
    @items[0], @items[-1] = @items[-1], @items[0]
    least = @items.pop
    index = 0
    while (child = [2 * index + 1, 2 * index + 2].select { it < @items.size }.min_by { @items[it] })
      break if (@items[index] <=> @items[child]) <= 0

      @items[index], @items[child] = @items[child], @items[index]
      index = child
    end
    least
  end
end

def neighbours(grid, (row, column)) = STEPS.map { |down, right| [row + down, column + right] }.select { grid.key?(it) }

def cheapest(grid, goal)
  costs = Hash.new(Float::INFINITY).update([0, 0] => 0)
  heap = Heap.new.tap { it.push([0, [0, 0]]) }
  until heap.empty?
    cost, place = heap.pop
    return cost if place == goal

    neighbours(grid, place).each do |onward|
      next unless cost + grid[onward] < costs[onward]

      heap.push([costs[onward] = cost + grid[onward], onward])
    end
  end
end

def regions(grid)
  seen = Set.new
  grid.keys.filter_map do |start|
    next unless seen.add?(start)

    queue = [start]
    queue.each { |place| queue.concat(neighbours(grid, place).select { grid[it] / 4 == grid[start] / 4 && seen.add?(it) }) }
    queue.size
  end
end

random = Random.new(2)
results = Array.new((6 * Float(ARGV[0] || 1)).ceil) do
  lines = Array.new(60) { Array.new(60) { random.rand(1..9) }.join }
  grid = lines.each_with_index.flat_map { |line, row| line.chars.map.with_index { |digit, column| [[row, column], digit.to_i] } }.to_h
  [cheapest(grid, [59, 59]), regions(grid).max(3).inject(:*)]
end
p results.transpose.map(&:sum)
