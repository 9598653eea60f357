//! SQLite in an embedded VM: what it stores and calls, and how the grants and the limits reach it.

#![cfg(feature = "sqlite3")]

use std::fs;
use std::time::Duration;

use inlay::{Builder, ErrorKind, Vm};

fn start(builder: Builder) -> Vm {
    let mut vm = builder.build().unwrap();
    vm.eval::<()>(include_str!("gem.rb")).unwrap();
    vm
}

#[track_caller]
fn assert_gives(vm: &mut Vm, source: &str, expected: &str) {
    let shown = vm.eval::<String>(&format!("begin\n{source}\nend.inspect"));
    assert_eq!(shown.unwrap_or_else(|error| panic!("{source}: {error}")), expected, "{source}");
}

#[test]
fn values_come_back_as_they_were_stored() {
    let vm = &mut start(Vm::builder());
    let values =
        r#"[1, -2**63, 2**64, 0.5, nil, "", "é\0", "é".encode("ISO-8859-1"), "\xFF".b, "".b, SQLite3::Blob.new("x")]"#;
    assert_gives(
        vm,
        &format!(
            "{values}.flat_map {{ DB.rows('select ?1, typeof(?1)', it) }}.map {{ |value, type| [value, type[0]] }}"
        ),
        concat!(
            r#"[[1, "i"], [-9223372036854775808, "i"], [1.8446744073709552e+19, "r"], [0.5, "r"], [nil, "n"], "#,
            r#"["", "t"], ["é\u0000", "t"], ["é", "t"], ["\xFF", "b"], ["", "b"], ["x", "b"]]"#,
        ),
    );
    assert_gives(vm, "failure { DB.rows('select ?', :name) }", r#""RuntimeError: can't prepare Symbol""#);
    assert_gives(vm, "failure { DB.rows('select * from none') }", r#""SQLException: no such table: none""#);
    assert_gives(
        vm,
        "DB.batch('create table t(a unique); begin; insert into t values(1); rollback; select count(*) from t')",
        r#"[["0"]]"#,
    );
    assert_gives(
        vm,
        "failure { DB.rows('insert into t values(1), (1)') }",
        r#""ConstraintException: UNIQUE constraint failed: t.a""#,
    );
}

#[test]
fn sql_ends_at_a_zero_byte() {
    let vm = &mut start(Vm::builder().timeout(Duration::from_secs(20)));
    assert_gives(vm, r#"DB.batch("select 1;\0select 2")"#, r#"[["1"]]"#);
}

#[test]
fn a_backup_and_the_statements_of_its_target_take_turns() {
    let vm = &mut start(Vm::builder());
    let setup =
        "SOURCE = SQLite3::Database.new; SOURCE.batch('create table t(a); insert into t values(zeroblob(9999))')
        DB.batch('create table u(a); insert into u values(1), (2)')
        COPY, ROWS = SQLite3::Backup.new(DB, 'main', SOURCE, 'main'), SQLite3::Statement.new(DB, 'select * from u')";
    vm.eval::<()>(setup).unwrap();
    assert_gives(vm, "[ROWS.step, COPY.step(1), ROWS.step, ROWS.step, COPY.step(1)]", "[[1], 6, [2], nil, 0]");
    assert_gives(vm, "failure { DB.rows('delete from u') }", r#""LockedException: database table is locked""#);
    assert_gives(vm, "[COPY.step(-1), DB.rows('select length(a) from t')]", "[101, [[9999]]]");
}

#[test]
fn mathematical_functions_are_there() {
    let calls =
        "pow(2, 10), ceil(1.5), floor(7), log(100), log(2, 8), ln(0), sqrt(-1), mod(7, 3), trunc('1.9'), exp('x')";
    let expected = "[[1024.0, 2.0, 7, 2.0, 3.0, nil, nil, 1.0, 1.0, nil]]";
    assert_gives(&mut start(Vm::builder()), &format!("DB.rows(\"select {calls}\")"), expected);
}

#[test]
fn sql_calls_ruby_and_what_that_raises_comes_out() {
    let vm = &mut start(Vm::builder());
    assert_gives(vm, r#"DB.batch("create table t(a, b); insert into t values(1, 'x'), (2, 'yy'), (2, 'Z')")"#, "[]");
    assert_gives(
        vm,
        "DB.define_function('twice') { |a| GC.compact; DB.rows('select ? * 2', a)[0][0] }
           .rows('select twice(a) from t')",
        "[[2], [4], [4]]",
    );
    let joiner = "Class.new { def step(text) = (@all = \"#{@all}#{text}\"); def finalize = @all }";
    assert_gives(
        vm,
        &format!("DB.aggregate('joined', {joiner}).rows('select joined(b) from t group by a')"),
        r#"[["x"], ["yyZ"]]"#,
    );
    let backward = "Class.new { def compare(a, b) = b.downcase <=> a.downcase }.new";
    assert_gives(
        vm,
        &format!("DB.collation('back', {backward}).rows('select b from t order by b collate back').join"),
        r#""Zyyx""#,
    );
    assert_gives(
        vm,
        "DB.define_function('bad') { |a| a > 1 ? raise('no') : 0 }; failure { DB.rows('update t set a = bad(a)') }",
        r#""RuntimeError: no""#,
    );
    assert_gives(vm, "DB.rows('select sum(a) from t')", "[[5]]");
    assert_gives(vm, "DB.define_function('leave') { throw :out, 7 }; catch(:out) { DB.rows('select leave()') }", "7");
    assert_gives(
        vm,
        "DB.authorizer = proc { DB.rows('select 1') }; failure { DB.rows('select 2') }[/\\w+/]",
        r#""MisuseException""#,
    );
    assert_gives(
        vm,
        "DB.authorizer = nil; DB.define_function('shut') { DB.close; GC.start; 1 }.rows('select shut() from t')",
        "[[1], [1], [1]]",
    );
}

#[test]
fn the_deepest_sql_fits_a_fiber() {
    let sql = "'select ' + '(select ' * 300 + (['1'] * 600).join('+') + ')' * 300";
    assert_gives(
        &mut start(Vm::builder()),
        &format!("Fiber.new {{ failure {{ DB.rows({sql}) }}.nil? }}.resume"),
        "false",
    );
}

#[test]
fn a_busy_handler_lets_the_other_thread_commit() {
    let folder = tempfile::tempdir().unwrap();
    let vm = &mut start(Vm::builder().allow_read(folder.path()).allow_write(folder.path()));
    let source = format!(
        "first, second = Array.new(2) {{ SQLite3::Database.new({:?}) }}
        first.batch('create table t(a); begin immediate; insert into t values(1)')
        refused = failure {{ second.rows('insert into t values(2)') }}
        second.busy_handler {{ sleep 0.001 }}
        committer = Thread.new {{ first.rows('commit') }}
        second.rows('insert into t values(3)')
        committer.join
        [refused, first.rows('select a from t')]",
        folder.path().join("shared.db")
    );
    assert_gives(vm, &source, r#"["BusyException: database is locked", [[1], [3]]]"#);
}

#[test]
fn files_are_held_to_the_grants() {
    let [open, readable, hidden] = [0; 3].map(|_| tempfile::tempdir().unwrap());
    let (shown, secret) = (readable.path().join("shown.db"), hidden.path().join("secret.db"));
    for path in [&shown, &secret] {
        let folder = path.parent().unwrap();
        let fill = format!("SQLite3::Database.new({path:?}).batch('create table t(a); insert into t values(1)')");
        assert_gives(&mut start(Vm::builder().allow_read(folder).allow_write(folder)), &fill, "[]");
    }
    std::os::unix::fs::symlink(&secret, open.path().join("link.db")).unwrap();
    let vm = &mut start(Vm::builder().allow_read(open.path()).allow_write(open.path()).allow_read(readable.path()));
    let (open, secret, new) = (open.path().display(), secret.display(), hidden.path().join("new.db"));
    let refused = [
        (format!("SQLite3::Database.new('{secret}')"), "CantOpen"),
        (format!("SQLite3::Database.new('{open}/link.db')"), "CantOpen"),
        (format!("SQLite3::Database.new('{open}/../../..{secret}')"), "CantOpen"),
        (format!("SQLite3::Database.new('file:{secret}?vfs=unix')"), "Authorization"),
        (format!("DB.rows(\"attach '{secret}' as other\")"), "CantOpen"),
        (format!("DB.rows(\"attach 'file:{secret}?vfs=unix' as other\")"), "Authorization"),
        (format!("DB.rows('attach ? as other', 'file:{secret}?vfs=unix')"), "Authorization"),
        (format!("DB.rows('vacuum into ?', {new:?})"), "CantOpen"),
        (format!("SQLite3::Database.new({shown:?}).rows('insert into t values(2)')"), "ReadOnly"),
        ("DB.rows('pragma hard_heap_limit = 1')".into(), "Authorization"),
        ("DB.rows(\"select load_extension('x')\")".into(), "SQL"),
    ];
    for (source, kind) in refused {
        assert_gives(vm, &format!("failure {{ {source} }}.to_s[/\\w+/]"), &format!("\"{kind}Exception\""));
    }
    assert_gives(vm, &format!("SQLite3::Database.new({shown:?}).rows('select a from t')"), "[[1]]");
    let own =
        format!("DB.batch(\"attach '{open}/own.db' as own; pragma own.journal_mode = wal; create table own.t(a)\")");
    assert_gives(vm, &own, r#"[["wal"]]"#);
    assert_eq!(fs::read_dir(hidden.path()).unwrap().count(), 1);
}

#[test]
fn queries_meet_the_limits() {
    const ENDLESS: &str = "with recursive n(i) as (select 1 union all select i + 1 from n)";
    let folder = tempfile::tempdir().unwrap();
    let waiting = format!(
        "a, b = Array.new(2) {{ SQLite3::Database.new({:?}) }}; a.rows('begin exclusive')
        b.batch('pragma busy_timeout = 2000000000; begin exclusive')",
        folder.path().join("locked.db")
    );
    let timed =
        || Vm::builder().timeout(Duration::from_millis(300)).allow_read(folder.path()).allow_write(folder.path());
    let small = || Vm::builder().memory_limit(8 << 20);
    let runaways = [
        (timed(), format!("DB.rows('{ENDLESS} select count(*) from n')"), ErrorKind::Timeout),
        (timed(), waiting, ErrorKind::Timeout),
        (Vm::builder().fuel(500_000), format!("DB.rows('{ENDLESS} select count(*) from n')"), ErrorKind::Fuel),
        (small(), format!("DB.rows('{ENDLESS} select i from n order by -i')"), ErrorKind::Memory),
        (small(), format!("DB.rows('create table t as {ENDLESS} select randomblob(999) from n')"), ErrorKind::Memory),
        (small(), "DB.rows('select length(randomblob(900000000))')".into(), ErrorKind::Memory),
        (small(), "kept = []; loop { kept << SQLite3::Database.new }".into(), ErrorKind::Memory),
    ];
    for (builder, source, kind) in runaways {
        let vm = &mut start(builder);
        let error = vm.eval::<()>(&source).expect_err(&source);
        assert_eq!(error.kind(), kind, "{source}: {error}");
        assert_gives(vm, "DB.rows('select 1')", "[[1]]");
    }
    assert_gives(&mut start(small()), "2000.times { SQLite3::Database.new.rows('create table t(a)') }", "2000");
}

#[test]
fn a_file_that_is_no_database_raises() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes.txt");
    fs::write(&path, "plain text\n".repeat(200)).unwrap();
    let vm = &mut start(Vm::builder().allow_read(folder.path()));
    let source = format!("failure {{ SQLite3::Database.new({path:?}).rows('select * from sqlite_schema') }}");
    assert_gives(vm, &source, r#""NotADatabaseException: file is not a database""#);
}
