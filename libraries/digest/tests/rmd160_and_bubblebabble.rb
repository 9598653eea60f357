require "digest/bubblebabble"
require "digest/rmd160"

puts ["", "a", "Pineapple", "\xFF\x00"].map { Digest.bubblebabble(it) }
puts Digest::RMD160.hexdigest("abc"), Digest::RMD160.bubblebabble("abc"), Digest::MD5.new.update("a").bubblebabble
