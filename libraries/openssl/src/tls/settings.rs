//! What an `SSLContext` has chosen, in rustls's terms.
//!
//! Invariant: no session is resumed, so each connection shows its chain and has it verified.

use std::sync::Arc;

use inlay_corelib::library::prelude::*;
use rustls::client::Resumption;
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use rustls::server::{ClientHello, NoServerSessionStorage, ResolvesServerCert};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ALL_VERSIONS, ClientConfig, DistinguishedName, ServerConfig, SupportedProtocolVersion};

use super::proof::KeyProof;
use super::ssl_error;

const VERIFY_PEER: i64 = 1;
const VERIFY_FAIL_IF_NO_PEER_CERT: i64 = 2;

pub static METHODS: &[MethodRow] = &[method!("from", from_choices).singleton()];

/// The certificates that this side can show, with their keys.
#[derive(Clone, Debug)]
struct Identities(Vec<Arc<CertifiedKey>>);

impl ResolvesServerCert for Identities {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0.iter().find(|identity| identity.key.choose_scheme(hello.signature_schemes()).is_some()).cloned()
    }
}

#[derive(Clone)]
pub struct Settings {
    provider: Arc<CryptoProvider>,
    identities: Identities,
    issuers: Vec<DistinguishedName>,
    prefers_own_order: bool,
}

/// Copies of the strings in an array.
pub fn strings(cx: &Cx<'_>, list: Array<'_>) -> Vec<Vec<u8>> {
    list.items(cx).iter().filter_map(|item| item.as_str()).map(|text| text.bytes(cx).to_vec()).collect()
}

/// `Settings.from(suites, identities, issuers, prefers_own_order) -> Settings`
///
/// A suite is its number, and an identity is `[*chain, key]` in DER.
fn from_choices<'s>(
    cx: &mut Cx<'s>,
    class: Module<'s>,
    suites: Array<'s>,
    identities: Array<'s>,
    issuers: Array<'s>,
    prefers_own_order: bool,
) -> Result<Record<'s>> {
    #[expect(deprecated, reason = "it has no post-quantum key exchange, but needs only a C compiler to build")]
    let mut provider = ring::default_provider();
    let known = |number: &Value<'_>| {
        ring::ALL_CIPHER_SUITES.iter().find(|known| number.as_int() == Some(u16::from(known.suite()).into()))
    };
    provider.cipher_suites = suites.items(cx).iter().filter_map(known).copied().collect();

    let lists = identities.items(cx).iter().filter_map(|list| list.as_array());
    let identities: Vec<_> = lists.map(|list| strings(cx, list)).collect();
    let issuers = strings(cx, issuers);
    let bytes = identities.iter().flatten().chain(&issuers).map(Vec::len).sum();
    let Some(identities) = identities.into_iter().map(identity).collect() else {
        return Err(ssl_error(cx, "TLS needs a key of RSA with 2048 to 4096 bits, P-256, P-384 or Ed25519"));
    };
    let settings = Settings {
        provider: Arc::new(provider),
        identities: Identities(identities),
        issuers: issuers.into_iter().map(DistinguishedName::from).collect(),
        prefers_own_order,
    };
    let record = cx.record(class.id(), &[], settings)?;
    record.count_payload_bytes(cx, bytes);
    Ok(record)
}

fn identity(mut parts: Vec<Vec<u8>>) -> Option<Arc<CertifiedKey>> {
    let key = ring::sign::any_supported_type(&PrivatePkcs8KeyDer::from(parts.pop()?).into()).ok()?;
    Some(Arc::new(CertifiedKey::new(parts.into_iter().map(CertificateDer::from).collect(), key)))
}

impl Settings {
    pub fn of(cx: &Cx<'_>, record: Record<'_>) -> Result<Settings> {
        record.payload::<Settings>(cx).cloned().ok_or_else(|| cx.type_error("uninitialized settings"))
    }

    fn versions(&self) -> Vec<&'static SupportedProtocolVersion> {
        let has_suite = |version: &_| self.provider.cipher_suites.iter().any(|suite| suite.version() == *version);
        ALL_VERSIONS.iter().copied().filter(has_suite).collect()
    }

    fn proof(&self, is_mandatory: bool) -> Arc<KeyProof> {
        let algorithms = self.provider.signature_verification_algorithms;
        Arc::new(KeyProof { algorithms, is_mandatory, issuers: self.issuers.clone() })
    }

    pub fn for_client(self, protocols: Vec<Vec<u8>>) -> std::result::Result<Arc<ClientConfig>, rustls::Error> {
        let (versions, proof) = (self.versions(), self.proof(true));
        let builder = ClientConfig::builder_with_provider(self.provider).with_protocol_versions(&versions)?;
        let builder = builder.dangerous().with_custom_certificate_verifier(proof);
        let mut config = match self.identities.0.into_iter().next() {
            Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
            None => builder.with_no_client_auth(),
        };
        config.resumption = Resumption::disabled();
        config.alpn_protocols = protocols;
        Ok(Arc::new(config))
    }

    pub fn for_server(
        self,
        protocols: Vec<Vec<u8>>,
        verify_mode: i64,
    ) -> std::result::Result<Arc<ServerConfig>, rustls::Error> {
        let (versions, proof) = (self.versions(), self.proof(verify_mode & VERIFY_FAIL_IF_NO_PEER_CERT != 0));
        let builder = ServerConfig::builder_with_provider(self.provider).with_protocol_versions(&versions)?;
        let builder = if verify_mode & VERIFY_PEER != 0 {
            builder.with_client_cert_verifier(proof)
        } else {
            builder.with_no_client_auth()
        };
        let mut config = builder.with_cert_resolver(Arc::new(self.identities));
        config.session_storage = Arc::new(NoServerSessionStorage {});
        config.send_tls13_tickets = 0;
        config.ignore_client_order = self.prefers_own_order;
        config.alpn_protocols = protocols;
        Ok(Arc::new(config))
    }
}
