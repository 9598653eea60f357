//! What only Inlay refuses: zone files outside a sandbox, and YAML that is too deep, too big or oddly tagged.

use std::time::Duration;

use assert_cmd::Command;

/// What a program prints, run with `options`.
fn output(options: &[&str], program: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_inlay"));
    let run = command.args(options).args(["-e", program]).timeout(Duration::from_secs(120)).assert().success();
    String::from_utf8_lossy(&run.get_output().stdout).into_owned()
}

/// A zone file with no transitions, for a zone named `ONE` that is an hour ahead.
fn zone_file() -> Vec<u8> {
    let counts = [0, 0, 0, 0, 1, 4].map(u32::to_be_bytes).concat();
    [&b"TZif"[..], &[0; 16], &counts, &3600_u32.to_be_bytes(), &[0, 0], b"ONE\0"].concat()
}

#[test]
fn tz_reaches_no_other_file_from_a_sandbox() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("zone");
    std::fs::write(&path, zone_file()).unwrap();
    let program = |start: &str| format!("ENV['TZ'] = '{start}{}'; p Time.at(0).utc_offset", path.display());
    assert_eq!(output(&[], &program("")), "3600\n");
    for start in ["", ":", "../../..", "/usr/share/zoneinfo/../../.."] {
        assert_eq!(output(&["--sandbox"], &program(start)), "0\n", "{start}");
    }
    assert_eq!(output(&["--sandbox"], "ENV['TZ'] = 'JST-9'; p Time.at(0).zone"), "\"JST\"\n");
}

#[cfg(feature = "yaml")]
#[test]
fn yaml_nests_a_thousand_levels_and_no_more() {
    let program = r#"
        require "yaml"
        p YAML.load("[" * 1000 + "]" * 1000).flatten
        ["[" * 1_000_000, "- " * 1_000_000, "{a: " * 1001].each { |text| YAML.load(text) rescue p $!.problem }
    "#;
    assert_eq!(output(&[], program), format!("[]\n{}", "\"exceeded maximum nesting depth\"\n".repeat(3)));
}

#[cfg(feature = "yaml")]
#[test]
fn yaml_aliases_may_not_expand_without_bound() {
    let program = r#"
        require "yaml"
        def tower(levels) = "- &a0 x\n" + (1..levels).map { "- &a#{_1} [#{"*a#{_1 - 1}," * 10}]\n" }.join
        p YAML.load(tower(6), aliases: true).size
        [tower(9), tower(40) + "- {*a40 : 1}"].each { |text| YAML.unsafe_load(text) rescue p $!.class }
    "#;
    assert_eq!(output(&[], program), "7\nPsych::BadAlias\nPsych::BadAlias\n");
}

#[cfg(feature = "yaml")]
#[test]
fn yaml_refuses_a_tag_that_its_emitter_would_cut_inside_a_character() {
    let program = r#"
        require "yaml"
        ["é", "!é"].each { |tag| puts((Class.new { yaml_tag(tag) }.new.to_yaml rescue $!.class)) }
    "#;
    assert_eq!(output(&[], program), "RuntimeError\n--- !%C3%A9 {}\n");
}
