require_relative "fixtures/certificates"

ASN1 = OpenSSL::ASN1
BN = OpenSSL::BN

def show(element)
  value = element.value
  [element.class, element.tag, element.tag_class, value.is_a?(Array) ? value.map { show(it) } : value.to_s]
end

elements = [0, 127, 128, -128, -129, 2**70].map { ASN1::Integer(it) } + [
  ASN1::Boolean(true), ASN1::Null(nil), ASN1::OctetString("a" * 130), ASN1::UTF8String("é"), ASN1::ObjectId("sha256"),
  ASN1::ObjectId("2.999.3.70000"), ASN1::BitString("\xFF").tap { it.unused_bits = 3 }, ASN1::UTCTime(Time.utc(1999, 2, 3)),
  ASN1::GeneralizedTime(Time.utc(2100)), ASN1::Integer(5, 1, :EXPLICIT), ASN1::Integer(5, 200, :IMPLICIT, :APPLICATION),
  ASN1::Set([ASN1::Enumerated(1)]), ASN1::Sequence([ASN1::Null(nil)]).tap { it.indefinite_length = true }
]
elements.each { |element| p [element.to_der.unpack1("H*"), show(ASN1.decode(element.to_der))] }
der = ASN1::Sequence(elements).to_der
p ASN1.decode(der).to_der == der, ASN1.decode_all(der * 2).size, (1...der.size).map { |size| failure { ASN1.decode(der[0, size]) } }.uniq
p ["#{der}x", "\x02\x02\x00\x01", "\x05\x01a", "\x04\x88#{"\x7F" * 8}"].map { |bytes| failure { ASN1.decode(bytes) } }
p ASN1::ObjectId("CN").then { [it.oid, it.sn, it.ln] }, failure { ASN1::ObjectId("nope").to_der }

[0, 1, 255, -128, 2**64].each do |number|
  texts = [0, 2, 10, 16].to_h { [it, BN.new(number).to_s(it)] }
  p texts, texts.map { |base, text| BN.new(text, base).to_i }, number.to_bn.num_bits
end
seven = BN.new("7")
p [seven + 1, seven * seven, -seven % 4, *(-seven / 2), seven**2, seven << 3, seven.mod_exp(5, 11), seven.mod_inverse(40)].map(&:to_i)
p seven == 7, seven < 8, 1 + seven, failure { seven.mod_inverse(14) }, failure { seven / 0 }, failure { BN.new("x") }, BN.rand(70).num_bits
