ENV.update("CASE_FIRST" => "1", "CASE_SECOND" => "2")
ENV.delete_if { |name, _| name == "CASE_SECOND" ? break : name == "CASE_FIRST" }
p ENV.values_at("CASE_FIRST", "CASE_SECOND")

p RuntimeError.new("line\n" * 200_000).detailed_message.size

trap("EXIT", "puts :bye")
