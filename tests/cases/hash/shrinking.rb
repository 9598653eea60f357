# A hash that has lost nearly all of its entries keeps the order of the rest, whenever the gaps are closed.
def numbered = (1..5000).to_h { [it, it.to_s] }

all = numbered
(1..5000).each { all.delete(it) unless it % 1000 == 7 }
all[0] = "new"
p all, all[3007], all[3008]

all, seen = numbered, []
all.each_key { |outer| seen << outer; all.delete_if { |key, _| key % 2000 != 1 } }
p seen, all, all.shift, all[4001]

all = numbered
p Array.new(4998) { all.shift[0] }.sum, all
