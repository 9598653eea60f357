# frozen_string_literal: true

class Date
  # The offsets that names of zones stand for. They are Ruby's, also where the world has since moved on.
  module Zones
    NAMES_BY_HOURS = {
      -12 => "idlw", -11 => "sst", -10 => "hst hast hawaiian", -9 => "hdt akst alaskan", -8 => "pst akdt pacific",
      -7 => "mst pdt mountain", -6 => "cst mdt central", -5 => "est cdt cot pet ect eastern",
      -4 => "edt ast clt vet bot atlantic", -3.5 => "newfoundland", -3 => "adt brt art clst uyt", -2.5 => "nst",
      -2 => "brst", -1.5 => "ndt", 0 => "z ut utc gmt wet greenwich",
      1 => "west bst cet met mez wat mewt swt fwt romance", 2 => "cest mest mesz eet cat sast fst",
      3 => "eest msk eat trt idt russian", 3.5 => "irst", 4 => "msd", 4.5 => "aft", 5 => "pkt uzt",
      5.5 => "ist india", 5.75 => "npt", 6.5 => "cct mmt", 7 => "ict wib",
      8 => "sgt hkt awst pht myt wita china", 9 => "jst kst wit tokyo korea", 9.5 => "acst", 10 => "gst aest chst",
      10.5 => "acdt", 11 => "aedt", 12 => "nzst nzt idle fjt", 13 => "nzdt"
    }.freeze
    MILITARY = [*"abcdefghiklm".chars.zip(1..12), *("n".."y").zip(-1.downto(-12))].to_h.freeze
    HOURS = NAMES_BY_HOURS.flat_map { |hours, names| names.split.product([hours]) }.to_h.merge(MILITARY).freeze

    class << self
      # In seconds, or nil.
      def offset(zone)
        name = zone.downcase.split.join(" ")
        return numeric(name.sub(/\A(?:gmt|utc?)/, "")) if name.match?(/\A(?:gmt|utc?)?[-+]\d/)

        hours = HOURS[name.sub(/ (?:standard time|daylight time|dst)\z/, "")]
        hours && ((name.end_with?(" daylight time", " dst") ? hours + 1 : hours) * 3600).to_i
      end

      private

      def numeric(text)
        digits = text[1..]
        seconds = digits.match?(/\A\d+[.,]\d/) ? fractional(digits) : sexagesimal(digits)
        seconds && (text.start_with?("-") ? -seconds : seconds)
      end

      def fractional(digits)
        seconds = digits.tr(",", ".").to_r * 3600
        (seconds.denominator == 1 ? seconds.to_i : seconds) if seconds < 86_400
      end

      def sexagesimal(digits)
        has_colons = digits.include?(":")
        parts = has_colons ? digits.split(":") : (digits.size.odd? ? "0#{digits}" : digits).scan(/\d\d/)
        hours, minutes, seconds = parts.map(&:to_i).push(0, 0)
        (hours * 3600) + (minutes * 60) + seconds unless has_colons && (hours > 23 || minutes > 59 || seconds > 59)
      end
    end
  end
  private_constant :Zones
end
