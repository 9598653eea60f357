ENV["INLAY_CASE"] = "é"
$VERBOSE = nil
Encoding.default_internal = Encoding::ISO_8859_1
ENV["INLAY_OTHER"] = "plain"
p ENV["INLAY_OTHER"].encoding, ENV.fetch("INLAY_OTHER").frozen?, ENV.to_h["INLAY_OTHER"].encoding
begin
  ENV.replace("INLAY_OTHER" => "new", "a=b" => "c")
rescue Errno::EINVAL => e
  p e.class, ENV.key?("INLAY_CASE")
end
