require_relative "fixtures/certificates"

X509 = OpenSSL::X509
ROOT = issue("root", **AUTHORITY)

def check(title, leaf, *chain, store: store_of(ROOT))
  yield store if block_given?
  is_sound = store.verify(leaf.cert, chain.map(&:cert))
  puts "#{title}: #{is_sound} #{store.error} #{store.error_string}, #{store.chain.size}"
end

def check_under(title, middle = {}, leaf = {})
  middle = issue("middle", by: ROOT, **middle)
  check(title, issue("leaf.test", by: middle, **leaf), middle) { it.purpose = X509::PURPOSE_SSL_SERVER }
end

middle = issue("middle", by: ROOT, **AUTHORITY)
leaf = issue("leaf", by: middle)
check "whole", leaf, issue("other", **AUTHORITY), middle
check "root itself", ROOT
check "no middle", leaf
check "unknown root", leaf, middle, ROOT, store: store_of
check "own signature", issue("leaf")
check "middle alone is trusted", leaf, store: store_of(middle)
check("as part of a chain", leaf, store: store_of(middle)) { it.flags = X509::V_FLAG_PARTIAL_CHAIN }
check "forged", issue("leaf", by: issue("root", **AUTHORITY))
check "false root", issue("root", **AUTHORITY)
check "expired", issue("leaf", by: ROOT, days: -2..-1)
check "early", issue("leaf", by: ROOT, days: 1..2)
check("later", leaf, middle) { it.time = Time.now + 200_000 }
check("no list of the revoked", leaf, middle) { it.flags = X509::V_FLAG_CRL_CHECK }
check "unknown and critical", issue("leaf", by: ROOT, "1.2.3": "critical,DER:0500")
old_root = issue("old", version: 0)
check "version 1", issue("leaf", by: old_root, version: 0), store: store_of(old_root)
check "renewed root", issue("leaf", by: ROOT), store: store_of(issue("root", key: ROOT.key, days: -2..-1, **AUTHORITY), ROOT)

check_under "no authority", basicConstraints: "CA:FALSE"
check_under "no constraints"
check_under "old middle", version: 0
check_under "expired middle", days: -2..-1, **AUTHORITY
check_under "only for clients", AUTHORITY, extendedKeyUsage: "clientAuth"
check_under "middle only for clients", extendedKeyUsage: "clientAuth", **AUTHORITY
limited = issue("limited", by: ROOT, basicConstraints: "CA:TRUE,pathlen:0")
below = issue("below", by: limited, **AUTHORITY)
check "short path", issue("leaf", by: limited), limited
check "long path", issue("leaf", by: below), below, limited
["permitted;DNS:a.test", "excluded;DNS:a.test", "permitted;IP:10.0.0.0/255.0.0.0", "permitted;email:a.test"].each do |constraint|
  ["DNS:b.a.test", "DNS:ba.test", "IP:10.1.1.1", "IP:11.1.1.1", "email:x@b.test"].each do |name|
    check_under "#{constraint} #{name}", { nameConstraints: constraint, **AUTHORITY }, subjectAltName: name
  end
end

[leaf, issue("leaf", by: middle, days: -2..-1), issue("leaf", by: issue("unknown"))].each do |party|
  calls = []
  is_sound = store_of(ROOT).verify(party.cert, [middle.cert]) do |so_far, context|
    calls << [so_far, context.error, context.error_depth, context.current_cert.subject.to_s]
    true
  end
  p is_sound, calls
end
