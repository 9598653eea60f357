# A string key is copied, even if it has methods of its own.
key = +"name"
def key.shout = upcase
hash = { key => 1 }
hash[key] += 1
key << "!"
p hash, hash["name"], hash.keys[0].frozen?, hash.keys[0].respond_to?(:shout)
