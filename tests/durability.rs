//! What has been committed to SQLite is there for another connection, and after the process is killed.

#![cfg(feature = "sqlite3")]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

const GEM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/inlay/tests/sqlite/gem.rb");

const WRITER: &str = "$stdout.sync = true
    db = SQLite3::Database.new(ARGV[0])
    db.batch(\"pragma journal_mode = #{ARGV[1]}; create table t(round, filler)\")
    1.step do |round|
      db.rows('begin')
      3.times { db.rows('insert into t values(?, randomblob(5000))', round) }
      db.rows('commit')
      puts round
    end";

const READER: &str = "db = SQLite3::Database.new(ARGV[0])
    rows, last = db.rows('select count(*), max(round) from t')[0]
    print db.rows('pragma integrity_check').join, ' ', rows == 3 * last, ' ', last >= 20";

#[test]
fn a_committed_transaction_survives_kill() {
    for journal in ["delete", "wal"] {
        let folder = tempfile::tempdir().unwrap();
        let inlay = |script: &str| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_inlay"));
            command.args(["-r", GEM, "-e", script]).arg(folder.path().join("log.db")).arg(journal);
            command
        };
        let mut writer = inlay(WRITER).stdout(Stdio::piped()).spawn().unwrap();
        let mut rounds = BufReader::new(writer.stdout.take().unwrap()).lines();
        assert!(rounds.any(|line| line.unwrap() == "20"));
        writer.kill().unwrap();
        writer.wait().unwrap();
        assert_eq!(String::from_utf8_lossy(&inlay(READER).output().unwrap().stdout), "ok true true", "{journal}");
    }
}

#[test]
fn connections_can_share_a_database_in_memory() {
    let script = "first, second = Array.new(2) { SQLite3::Database.new('file::memory:?cache=shared', 6 | 64) }
        first.batch('create table t(a); insert into t values(7)')
        print second.rows('select a from t')";
    let output = Command::new(env!("CARGO_BIN_EXE_inlay")).args(["-r", GEM, "-e", script]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "[[7]]");
}
