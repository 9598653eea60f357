# The zone that TZ names is looked for under TZDIR.
folder = "#{ENV.fetch("TMPDIR", "/tmp")}/zone_folder_#{Process.pid}"
Dir.mkdir(folder)
begin
  # A zone file of version 1 with no transitions and one offset.
  File.binwrite("#{folder}/Office", ["TZif", 0, 0, 0, 0, 1, 4, 9 * 3600, 0, 0, "OFF"].pack("a20N6NCCZ4"))
  ENV["TZ"] = "Nowhere"
  p Time.at(0).then { [_1, _1.zone] }
  ENV["TZDIR"] = folder
  ENV["TZ"] = ":Office"
  p Time.at(0).then { [_1, _1.zone] }
ensure
  ENV.delete("TZDIR")
  File.delete("#{folder}/Office")
  Dir.rmdir(folder)
end

["+03:00", "AB", ""].each do |setting|
  ENV["TZ"] = setting
  p Time.at(0).zone
end
