//! What the command shows of compiled code, and the switches that turn the compiler off.

#![cfg(all(feature = "jit", target_arch = "x86_64", target_os = "linux"))]

use assert_cmd::cargo::cargo_bin_cmd;

const PROGRAM: &str = "def half(n) = n / 2
    1000.times { half(it) }
    30.times { half(0.5) }
    Integer.class_eval { def /(_) = 0 }
    print $$";

/// Standard output and standard error.
fn run(options: &[&str], program: &str) -> [String; 2] {
    let run = cargo_bin_cmd!("inlay").args(options).args(["-e", program]).assert().success();
    [&run.get_output().stdout, &run.get_output().stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned())
}

fn has_line(text: &str, words: &str) -> bool {
    text.lines().any(|line| line.split_whitespace().collect::<Vec<_>>().join(" ").contains(words))
}

#[test]
fn stats_show_what_was_compiled_and_where_it_was_left() {
    let [_, stats] = run(&["--stats"], PROGRAM);
    for words in ["half at -e:1", "10 guard DivInt at -e:1", "1 for its exits", "for a redefinition"] {
        assert!(has_line(&stats, words), "no {words} in {stats}");
    }
}

#[test]
fn each_switch_turns_the_compiler_off() {
    for switch in ["--no-jit", "--disable=jit", "--no-shapes", "--no-opt-new", "--no-inline-cache"] {
        let [_, stats] = run(&["--stats", switch], PROGRAM);
        assert!(has_line(&stats, "compiled 0 functions and 0 loops"), "{switch}: {stats}");
    }
}

#[test]
fn the_dump_has_each_graph_with_the_lines_that_it_is_for() {
    let [_, dump] = run(&["--dump=jit"], PROGRAM);
    for words in ["== half at -e:1,", "# 0000 DivInt at -e:1", "ShiftRightSigned argument1, 1", "Return"] {
        assert!(has_line(&dump, words), "no {words} in {dump}");
    }
}

#[test]
fn the_map_for_perf_has_a_line_for_each_unit() {
    let [pid, _] = run(&["--perf-map"], PROGRAM);
    let path = format!("/tmp/perf-{pid}.map");
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let is_hex = |word: &str| u64::from_str_radix(word, 16).is_ok();
    assert!(map.lines().all(|line| line.split(' ').take(2).all(is_hex)), "{map}");
    assert!(has_line(&map, "half at -e:1"), "{map}");
}

#[test]
fn objects_that_nothing_else_sees_are_not_allocated() {
    let program = "Point = Struct.new(:x, :y)
        def pair(n) = [n, n + 1]
        def work(n) = (a, b = pair(n); Point.new(a, b * 1e300).y > 0 ? { size: a }[:size] : 0)
        def allocated
          before = GC.stat(:total_allocated_objects)
          3_000_000.times { work(it) }
          GC.stat(:total_allocated_objects) - before
        end
        allocated
        print allocated";
    let count: u64 = run(&[], program)[0].parse().unwrap();
    assert!(count < 100_000, "{count}");
}
