# frozen_string_literal: true

module OpenSSL
  # The object identifiers that have names. The others go by their numbers.
  module OIDs
    Entry = Struct.new(:dotted, :short, :long)
    KNOWN = {}

    class << self
      def add(dotted, short, long = short)
        entry = Entry.new(dotted, short, long)
        entry.each { KNOWN[it] = entry }
      end

      def dotted(name) = KNOWN[name]&.dotted || name[/\A(?:[01]\.[1-3]?\d|2\.\d+)(?:\.\d+)*\z/]
      def short(name) = (KNOWN[name]&.short || name).dup
      def long(name) = (KNOWN[name]&.long || name).dup
    end

    # The number, the short name and, where it differs, the long name.
    <<~TABLE.each_line(chomp: true) { add(*it.split(" ", 3)) }
      2.5.4.3 CN commonName
      2.5.4.4 SN surname
      2.5.4.5 serialNumber
      2.5.4.6 C countryName
      2.5.4.7 L localityName
      2.5.4.8 ST stateOrProvinceName
      2.5.4.9 street streetAddress
      2.5.4.10 O organizationName
      2.5.4.11 OU organizationalUnitName
      2.5.4.12 title
      2.5.4.13 description
      2.5.4.15 businessCategory
      2.5.4.17 postalCode
      2.5.4.41 name
      2.5.4.42 GN givenName
      2.5.4.43 initials
      2.5.4.44 generationQualifier
      2.5.4.46 dnQualifier
      2.5.4.65 pseudonym
      2.5.4.97 organizationIdentifier
      0.9.2342.19200300.100.1.25 DC domainComponent
      0.9.2342.19200300.100.1.1 UID userId
      1.2.840.113549.1.9.1 emailAddress
      1.2.840.113549.1.9.2 unstructuredName
      1.2.840.113549.1.9.7 challengePassword
      1.2.840.113549.1.9.14 extReq Extension Request
      1.3.6.1.4.1.311.60.2.1.1 jurisdictionL jurisdictionLocalityName
      1.3.6.1.4.1.311.60.2.1.2 jurisdictionST jurisdictionStateOrProvinceName
      1.3.6.1.4.1.311.60.2.1.3 jurisdictionC jurisdictionCountryName
      2.5.29.14 subjectKeyIdentifier X509v3 Subject Key Identifier
      2.5.29.15 keyUsage X509v3 Key Usage
      2.5.29.17 subjectAltName X509v3 Subject Alternative Name
      2.5.29.18 issuerAltName X509v3 Issuer Alternative Name
      2.5.29.19 basicConstraints X509v3 Basic Constraints
      2.5.29.30 nameConstraints X509v3 Name Constraints
      2.5.29.31 crlDistributionPoints X509v3 CRL Distribution Points
      2.5.29.32 certificatePolicies X509v3 Certificate Policies
      2.5.29.32.0 anyPolicy X509v3 Any Policy
      2.5.29.35 authorityKeyIdentifier X509v3 Authority Key Identifier
      2.5.29.37 extendedKeyUsage X509v3 Extended Key Usage
      1.3.6.1.5.5.7.1.1 authorityInfoAccess Authority Information Access
      2.16.840.1.113730.1.1 nsCertType Netscape Cert Type
      2.16.840.1.113730.1.13 nsComment Netscape Comment
      1.3.6.1.4.1.11129.2.4.2 ct_precert_scts CT Precertificate SCTs
      1.3.6.1.5.5.7.3.1 serverAuth TLS Web Server Authentication
      1.3.6.1.5.5.7.3.2 clientAuth TLS Web Client Authentication
      1.3.6.1.5.5.7.3.3 codeSigning Code Signing
      1.3.6.1.5.5.7.3.4 emailProtection E-mail Protection
      1.3.6.1.5.5.7.3.8 timeStamping Time Stamping
      1.3.6.1.5.5.7.3.9 OCSPSigning OCSP Signing
      2.5.29.37.0 anyExtendedKeyUsage Any Extended Key Usage
      1.3.6.1.5.5.7.48.1 OCSP
      1.3.6.1.5.5.7.48.2 caIssuers CA Issuers
      1.2.840.113549.1.1.1 rsaEncryption
      1.2.840.113549.1.1.10 RSASSA-PSS rsassaPss
      1.2.840.113549.1.1.8 MGF1 mgf1
      1.2.840.113549.1.1.4 RSA-MD5 md5WithRSAEncryption
      1.2.840.113549.1.1.5 RSA-SHA1 sha1WithRSAEncryption
      1.2.840.113549.1.1.14 RSA-SHA224 sha224WithRSAEncryption
      1.2.840.113549.1.1.11 RSA-SHA256 sha256WithRSAEncryption
      1.2.840.113549.1.1.12 RSA-SHA384 sha384WithRSAEncryption
      1.2.840.113549.1.1.13 RSA-SHA512 sha512WithRSAEncryption
      1.2.840.10045.2.1 id-ecPublicKey
      1.2.840.10045.4.1 ecdsa-with-SHA1
      1.2.840.10045.4.3.1 ecdsa-with-SHA224
      1.2.840.10045.4.3.2 ecdsa-with-SHA256
      1.2.840.10045.4.3.3 ecdsa-with-SHA384
      1.2.840.10045.4.3.4 ecdsa-with-SHA512
      1.2.840.10045.3.1.7 prime256v1
      1.3.132.0.34 secp384r1
      1.3.132.0.35 secp521r1
      1.3.132.0.10 secp256k1
      1.3.101.112 ED25519
      1.3.101.110 X25519
      1.2.840.10040.4.1 DSA dsaEncryption
      1.2.840.113549.2.5 MD5 md5
      1.3.36.3.2.1 RIPEMD160 ripemd160
      1.3.14.3.2.26 SHA1 sha1
      2.16.840.1.101.3.4.2.4 SHA224 sha224
      2.16.840.1.101.3.4.2.1 SHA256 sha256
      2.16.840.1.101.3.4.2.2 SHA384 sha384
      2.16.840.1.101.3.4.2.3 SHA512 sha512
      2.16.840.1.101.3.4.2.5 SHA512-224 sha512-224
      2.16.840.1.101.3.4.2.6 SHA512-256 sha512-256
      2.16.840.1.101.3.4.2.7 SHA3-224 sha3-224
      2.16.840.1.101.3.4.2.8 SHA3-256 sha3-256
      2.16.840.1.101.3.4.2.9 SHA3-384 sha3-384
      2.16.840.1.101.3.4.2.10 SHA3-512 sha3-512
      1.2.840.113549.1.5.13 PBES2
      1.2.840.113549.1.5.12 PBKDF2
      1.2.840.113549.2.7 hmacWithSHA1
      1.2.840.113549.2.8 hmacWithSHA224
      1.2.840.113549.2.9 hmacWithSHA256
      1.2.840.113549.2.10 hmacWithSHA384
      1.2.840.113549.2.11 hmacWithSHA512
      2.16.840.1.101.3.4.1.2 AES-128-CBC aes-128-cbc
      2.16.840.1.101.3.4.1.22 AES-192-CBC aes-192-cbc
      2.16.840.1.101.3.4.1.42 AES-256-CBC aes-256-cbc
      1.2.840.113549.1.7.1 pkcs7-data
      1.2.840.113549.1.7.2 pkcs7-signedData
      1.2.840.113549.1.9.3 contentType
      1.2.840.113549.1.9.4 messageDigest
      1.2.840.113549.1.9.5 signingTime
    TABLE
  end
  private_constant :OIDs
end
