//! Checks that a peer holds the key of the certificate that it shows.
//!
//! Whether that certificate is to be trusted is for the script's `X509::Store` and callbacks, which rustls cannot
//! call. `openssl/ssl/channel.rb` asks them as soon as the chain is known, before it sends or yields another byte.

use der::asn1::AnyRef;
use der::{Decode, Reader, SliceReader};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{CertificateError, DigitallySignedStruct, DistinguishedName, Error, SignatureScheme};
use webpki::RawPublicKeyEntity;

/// The first byte of a certificate's version, which the first version leaves out.
const VERSION_TAG: u8 = 0xA0;

type Verdict = Result<HandshakeSignatureValid, Error>;

#[derive(Debug)]
pub struct KeyProof {
    pub algorithms: WebPkiSupportedAlgorithms,
    /// For a server: whether a client must show a certificate, and the issuers that it is told to choose by.
    pub is_mandatory: bool,
    pub issuers: Vec<DistinguishedName>,
}

/// webpki's own parser refuses certificates that OpenSSL takes, such as those of version 1.
fn public_key(certificate: &[u8]) -> Result<SubjectPublicKeyInfoDer<'_>, Error> {
    let find = || {
        let signed = AnyRef::decode(&mut SliceReader::new(AnyRef::from_der(certificate)?.value())?)?.value();
        let mut fields = SliceReader::new(signed)?;
        // The serial number, algorithm, issuer, validity and subject come first.
        for _ in 0..5 + usize::from(signed.first() == Some(&VERSION_TAG)) {
            fields.tlv_bytes()?;
        }
        fields.tlv_bytes()
    };
    find().map(Into::into).map_err(|_| CertificateError::BadEncoding.into())
}

impl KeyProof {
    fn check_tls12(&self, message: &[u8], certificate: &[u8], signed: &DigitallySignedStruct) -> Verdict {
        let key = public_key(certificate)?;
        let key = RawPublicKeyEntity::try_from(&key).map_err(|_| CertificateError::BadEncoding)?;
        let of_scheme = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let mut algorithms = of_scheme.flat_map(|(_, algorithms)| *algorithms);
        if algorithms.any(|&algorithm| key.verify_signature(algorithm, message, signed.signature()).is_ok()) {
            Ok(HandshakeSignatureValid::assertion())
        } else {
            Err(CertificateError::BadSignature.into())
        }
    }

    fn check_tls13(&self, message: &[u8], certificate: &[u8], signed: &DigitallySignedStruct) -> Verdict {
        verify_tls13_signature_with_raw_key(message, &public_key(certificate)?, signed, &self.algorithms)
    }
}

/// What the traits for the two sides have in common.
macro_rules! signature_checks {
    () => {
        fn verify_tls12_signature(
            &self,
            text: &[u8],
            cert: &CertificateDer,
            signed: &DigitallySignedStruct,
        ) -> Verdict {
            self.check_tls12(text, cert, signed)
        }

        fn verify_tls13_signature(
            &self,
            text: &[u8],
            cert: &CertificateDer,
            signed: &DigitallySignedStruct,
        ) -> Verdict {
            self.check_tls13(text, cert, signed)
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            self.algorithms.supported_schemes()
        }
    };
}

impl ServerCertVerifier for KeyProof {
    signature_checks!();

    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }
}

impl ClientCertVerifier for KeyProof {
    signature_checks!();

    fn client_auth_mandatory(&self) -> bool {
        self.is_mandatory
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &self.issuers
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        Ok(ClientCertVerified::assertion())
    }
}
