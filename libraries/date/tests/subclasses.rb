# A subclass may use any name that Date does not document.
require "date"
class Holiday < Date
  attr_accessor :place

  def self.build = new(2024, 12, 25)
  def initialize(*) = (super; @start = @day = @year = :own)
  def moved = :own
  def wday = 9
  def <=>(_other) = raise("not asked")
end
day = Holiday.build
day.place = "home"
p day.to_s, (day + 7).to_s, day.next_month.class, day.strftime("%A %w"), day.wednesday?, day.instance_variables.sort
day.upto(Date.new(2024, 12, 26)) { puts _1 }
p day.dup.to_s, Date.new(2024, 1, 1).freeze.cweek, Date.methods.grep(/\A__(?!.*__\z)/), day.methods.grep(/\A__(?!.*__\z)/)
p Date.allocate.marshal_load([Rational(4_903_887, 2), 0, Date::ITALY]), Date._load(Marshal.dump([2_451_944, Date::ITALY]))
