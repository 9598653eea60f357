//! The library `openssl` under limits and grants, and where it is stricter than Ruby's.

#![cfg(feature = "openssl")]

use std::thread;
use std::time::Duration;

use inlay::{Builder, ErrorKind, Vm};

const SLOW: &[&str] = &[
    "OpenSSL::KDF.pbkdf2_hmac('a', salt: 'b', iterations: 2**31 - 1, length: 64, hash: 'SHA512')",
    "OpenSSL::KDF.pbkdf2_hmac('a', salt: 'b' * 10**6, iterations: 1, length: 10**7, hash: 'SHA1')",
    "OpenSSL::KDF.scrypt('a', salt: 'b', N: 2**14, r: 8, p: 10_000, length: 1)",
    "OpenSSL::KDF.scrypt('a', salt: 'b', N: 2, r: 8, p: 10_000, length: 10**7)",
    "OpenSSL::Cipher.new('aes256').pkcs5_keyivgen('a', nil, 2**31 - 1)",
    "OpenSSL::PKey::RSA.generate(16_384)",
];

const LARGE: &[&str] = &[
    "OpenSSL::KDF.pbkdf2_hmac('a', salt: 'b', iterations: 1, length: 2**30, hash: 'SHA1')",
    "OpenSSL::KDF.scrypt('a', salt: 'b', N: 2**24, r: 8, p: 1, length: 1)",
    "OpenSSL::KDF.scrypt('a', salt: 'b', N: 2, r: 8, p: 2**20, length: 1)",
    "OpenSSL::Random.random_bytes(2**30)",
    "Array.new(200_000) { OpenSSL::Digest.new('SHA1') }",
];

fn with_openssl(settings: Builder) -> Vm {
    let mut vm = settings.build().unwrap();
    vm.eval::<()>("require 'openssl'").unwrap();
    vm
}

fn assert_stop(settings: Builder, sources: &[&str], kind: ErrorKind) {
    let mut vm = with_openssl(settings);
    for source in sources {
        let error = vm.eval::<()>(source).expect_err(source);
        assert_eq!(error.kind(), kind, "{source}: {error}");
        assert_eq!(vm.eval::<i64>("OpenSSL::Digest.digest('SHA1', '').size").unwrap(), 20);
    }
}

#[test]
fn time_stops_slow_work() {
    assert_stop(Vm::builder().timeout(Duration::from_millis(300)), SLOW, ErrorKind::Timeout);
}

#[test]
fn fuel_stops_slow_work() {
    assert_stop(Vm::builder().fuel(500_000), SLOW, ErrorKind::Fuel);
}

#[test]
fn memory_stops_large_work() {
    assert_stop(Vm::builder().memory_limit(32 << 20), LARGE, ErrorKind::Memory);
}

#[test]
fn a_short_or_missing_tag_is_refused_unless_its_length_was_announced() {
    let source = r#"
        %w[aes-256-gcm chacha20-poly1305].map do |name|
          start = ->(way) { OpenSSL::Cipher.new(name).send(way).tap { it.key = "k" * 32; it.iv = "i" * 12 } }
          tag = start.(:encrypt).tap(&:final).auth_tag
          [[nil, nil], [1, nil], [11, nil], [12, 16], [8, 8], [16, nil]].map do |length, announced|
            reader = start.(:decrypt)
            reader.auth_tag_len = announced if announced
            reader.auth_tag = tag[0, length] if length
            reader.final.empty?
          rescue OpenSSL::Cipher::AuthTagError
            false
          end
        end
    "#;
    let accepted = with_openssl(Vm::builder()).eval::<Vec<Vec<bool>>>(source).unwrap();
    assert_eq!(accepted, [[false, false, false, false, true, true]; 2]);
}

#[test]
fn an_interrupt_stops_pbkdf2() {
    let mut vm = with_openssl(Vm::builder());
    let handle = vm.interrupt_handle();
    let soon = move || {
        let handle = handle.clone();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(20));
            handle.interrupt();
        });
    };
    vm.define_function("interrupt_soon", soon).unwrap();
    let error = vm.eval::<()>(&format!("interrupt_soon; {}", SLOW[0])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
    assert_eq!(vm.eval::<i64>("OpenSSL::PKCS5.pbkdf2_hmac_sha1('a', 'b', 1000, 4).size").unwrap(), 4);
}

#[test]
fn a_file_of_roots_needs_a_grant() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("roots.pem");
    let mut maker = with_openssl(Vm::builder());
    maker.eval::<()>(include_str!("../../../libraries/openssl/tests/fixtures/certificates.rb")).unwrap();
    std::fs::write(&path, maker.eval::<String>("issue('root').cert.to_pem").unwrap()).unwrap();

    let source = format!("OpenSSL::SSL::SSLContext.new.tap {{ it.ca_file = {path:?} }}.setup");
    assert!(with_openssl(Vm::builder()).eval::<bool>(&source).is_err());
    assert!(with_openssl(Vm::builder().allow_read(folder.path())).eval::<bool>(&source).unwrap());
}

#[test]
#[cfg(feature = "socket")]
fn a_silent_peer_meets_the_timeout() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = silent.local_addr().unwrap().port();
    let mut vm =
        with_openssl(Vm::builder().allow_connect("127.0.0.1", port..=port).timeout(Duration::from_millis(300)));
    for side in ["connect", "accept"] {
        let source = format!("OpenSSL::SSL::SSLSocket.open('127.0.0.1', {port}).{side}");
        assert_eq!(vm.eval::<()>(&source).expect_err(side).kind(), ErrorKind::Timeout);
    }
}
