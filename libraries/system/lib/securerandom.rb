# frozen_string_literal: true

require "random/formatter"

# Random bytes from the operating system, in the formats of `Random::Formatter`.
module SecureRandom
  # The release of Ruby's own library whose behaviour this one has.
  VERSION = "0.4.1"

  extend Random::Formatter

  def self.gen_random(count) = Random.urandom(count)
  def self.bytes(count) = gen_random(count)
end
