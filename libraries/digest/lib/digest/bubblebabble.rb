# frozen_string_literal: true

require "digest"

# Bubble Babble spells bytes as words that can be read aloud. Its vowels carry a checksum.
module Digest
  def self.bubblebabble(bytes)
    raise TypeError, "no implicit conversion of #{bytes.class} into String" unless bytes.respond_to?(:to_str)

    vowels = "aeiouy"
    consonants = "bcdfghklmnprstvzx"
    checksum = 1
    bytes = bytes.to_str.bytes
    text = "x".b
    bytes.each_slice(2) do |first, second|
      text << vowels[((first >> 6) + checksum) % 6] << consonants[(first >> 2) & 15]
      text << vowels[((first & 3) + (checksum / 6)) % 6]
      break unless second

      text << consonants[second >> 4] << "-" << consonants[second & 15]
      checksum = ((checksum * 5) + (first * 7) + second) % 36
    end
    text << vowels[checksum % 6] << "x" << vowels[checksum / 6] if bytes.size.even?
    text << "x"
  end

  module Instance
    def bubblebabble = Digest.bubblebabble(digest)
  end

  class Class
    def self.bubblebabble(*arguments) = Digest.bubblebabble(digest(*arguments))
  end
end
