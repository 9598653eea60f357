# frozen_string_literal: true

class Date
  # The letter of each Japanese era, its first day, and the year before its first.
  ERAS = [["R", 2_458_605, 2018], ["H", 2_447_535, 1988], ["S", 2_424_875, 1925], ["T", 2_419_614, 1911],
          ["M", 2_405_160, 1867]].freeze
  private_constant :ERAS

  def strftime(format = nil) = format.nil? ? __ascii("%F") : __formatted(format)
  def to_s = __ascii("%F")
  def iso8601 = __ascii("%F")
  alias xmlschema iso8601
  def rfc3339 = __ascii("%FT%T%:z")
  def rfc2822 = __ascii("%a, %-d %b %Y %T %z")
  alias rfc822 rfc2822
  def httpdate = Date.allocate.__place(*__instant.divmod(DAY), 0, @start).__ascii("%a, %d %b %Y %T GMT")
  def ctime = __ascii("%c")
  alias asctime ctime

  def jisx0301
    letter, _, base = ERAS.find { |_, first_day, _| @jd >= first_day }
    __ascii(letter ? "#{letter}#{(@year - base).to_s.rjust(2, "0")}.%m.%d" : "%F")
  end

  def inspect
    number, clock = __instant.divmod(DAY)
    seconds, nanoseconds = clock.divmod(SECOND)
    parts = format("(%dj,%ds,%pn),%+ds,%.0fj", number, seconds, nanoseconds, @offset, @start.to_f)
    text = "#<#{self.class}: #{self} (#{parts})>"
    text.ascii_only? ? text.force_encoding(Encoding::US_ASCII) : text
  end

  alias __jisx0301 jisx0301

  def __ascii(format) = __format(format).force_encoding(Encoding::US_ASCII)
  def __formatted(format) = __format(Text.checked(format, nil))
  def __format(format) = Native.format(format, [@jd, @year, @month, @day, @clock, @offset], self)
  def __year_fields = [__yday, DayCount.year_length(@year - 1, @start), DayCount.year_length(@year, @start)]
end
