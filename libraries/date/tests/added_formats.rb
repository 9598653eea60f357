require "time"

# A library's own parser, built on the private helpers of `time`.
def Time.stamped(fields, zone)
  offset = zone_offset(zone)
  utc(*apply_offset(*fields, offset)).tap { force_zone!(it, zone, offset) }
end

p Time.stamped([2024, 3, 1, 0, 30, 5], "+09:30"), Time.stamped([2023, 12, 31, 23, 0, 0], "-02:15")
p Time.stamped([2024, 3, 1, 0, 30, 5], "Z")
