//! `--stats`, `--heap-report`, `--profile` and the errors of the switches.

use assert_cmd::cargo::cargo_bin_cmd;

const PROGRAM: &str = r#"
    class Cat; def name = 1; end
    class Dog; def name = 2; end
    Hostile = Class.new
    KEPT = Array.new(50_000) { Hostile.new }
    odd = Class.new.set_temporary_name("<script>alert('&')</script>")
    ODD = Array.new(5_000) { odd.new }
    [Cat.new, Dog.new].cycle(500) { |pet| pet.name }
    GC.start
    puts "done"
"#;

/// The words of the line that starts with `label`.
fn words<'t>(text: &'t str, label: &str) -> Vec<&'t str> {
    let line = text.lines().find(|line| line.trim_start().starts_with(label));
    line.unwrap_or_else(|| panic!("no {label} in {text}")).split_whitespace().collect()
}

fn stats(switches: &[&str]) -> String {
    let run =
        cargo_bin_cmd!("inlay").args(switches).args(["--stats", "-e", PROGRAM]).assert().success().stdout("done\n");
    String::from_utf8_lossy(&run.get_output().stderr).into_owned()
}

#[test]
fn stats_count_hits_and_name_the_site_that_misses_most() {
    let text = stats(&["--no-jit"]);
    assert_eq!(words(&text, "opt_new")[3], "100.0%");
    assert_eq!(words(&text, "1,000 call"), ["1,000", "call", "name", "at", "-e:8"]);
    assert!(words(&text, "pauses").contains(&"p99"));
}

#[test]
fn stats_show_the_switches_at_work() {
    assert_eq!(words(&stats(&["--no-inline-cache"]), "constant")[3], "0.0%");
    assert_eq!(words(&stats(&["--no-opt-new"]), "opt_new")[3], "-");
    let fixed_width = stats(&["--size-classes", "40"]);
    assert!(fixed_width.lines().all(|line| !line.trim_start().starts_with("16 ")), "{fixed_width}");
}

#[test]
fn stats_count_the_calls_of_each_function_and_say_what_its_sites_met() {
    let text = stats(&["--no-jit"]);
    assert_eq!(words(&text, "1,000          0 block"), ["1,000", "0", "block", "at", "-e:8"]);
    assert_eq!(words(&text, "name on line")[3..], ["8", "met", "Cat,", "Dog"]);
}

/// The misses of each kind of cache, where `work` runs again after each of `rounds` collections.
fn misses_after_collections(rounds: usize) -> [String; 4] {
    let program = format!(
        r#"
        TEXT = "moved by compaction" * 3
        module Counter; @count = 0; def self.bump = @count += 1; end
        class Listing < Array; def mark = @mark = @mark.to_i + 1; end
        class Base; def size(extra = 0) = TEXT.size + extra; end
        class Box < Base
          attr_accessor :item
          def initialize(item) = (@item = item; @made = [item])
          def size = super + @item + ::Box::LIMIT
          LIMIT = 3
        end
        class Pair; def initialize(left, right:) = (@left = left; @right = right); end
        LIST = Listing.new
        def work = [Box.new(1).size, Box.new(2).item = 4, Box.new(3).item, Pair.new(1, right: 2), Counter.bump, LIST.mark]
        def round = (work; GC.start; work; GC.compact; work)
        {rounds}.times {{ round }}
        "#
    );
    let run = cargo_bin_cmd!("inlay").args(["--stats", "-e", &program]).assert().success();
    let text = String::from_utf8_lossy(&run.get_output().stderr).into_owned();
    ["call ", "opt_new", "variable", "constant"].map(|kind| words(&text, kind)[2].to_owned())
}

#[test]
fn a_warm_site_stays_warm_across_collection_and_compaction() {
    assert_eq!(misses_after_collections(2), misses_after_collections(12));
}

#[test]
fn the_heap_report_is_one_page_in_which_names_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("heap.html");
    cargo_bin_cmd!("inlay").arg("--heap-report").arg(&path).args(["-e", PROGRAM]).assert().success().stderr("");
    let page = std::fs::read_to_string(path).unwrap();
    assert!(page.contains("<td class=name>Hostile<td>50,000<td>781.2 KiB"));
    assert!(page.contains("&lt;script&gt;alert(&#39;&amp;&#39;)&lt;/script&gt;"));
    assert!(["<script", "src=", "href="].iter().all(|markup| !page.contains(markup)));
    assert_eq!((page.matches("<h2>").count(), page.matches("<svg").count()), (4, 2));
}

#[test]
fn a_report_with_nowhere_to_go_fails_before_the_program_runs() {
    let mut command = cargo_bin_cmd!("inlay");
    let run = command.args(["--heap-report", "no/such/folder.html", "-e", "puts 1"]).assert();
    run.code(1).stdout("").stderr("inlay: No such file or directory -- no/such/folder.html\n");
}

#[test]
fn a_bad_list_of_size_classes_is_told_the_rule() {
    let run = cargo_bin_cmd!("inlay").args(["--size-classes", "80,41", "-e", "1"]).assert().failure();
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("increasing multiples of 8, from 16 to 1024"));
}

#[test]
fn the_profile_is_one_page_in_which_names_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let program = r#"
        Dir.chdir("/")
        eval(%q{def nap = sleep(0.05); def <<(_) = nap; self << 1}, binding, "'><img src=x>.rb")
        exit 4
    "#;
    cargo_bin_cmd!("inlay").current_dir(&folder).args(["--profile", "out.html", "-e", program]).assert().code(4);
    let page = std::fs::read_to_string(folder.path().join("out.html")).unwrap();
    assert!(page.contains(">Object#nap</div>") && page.contains("<div class=waiting"));
    assert!(page.contains(">Object#&lt;&lt;</div>") && page.contains("&#39;&gt;&lt;img src=x&gt;.rb:1"));
    assert_eq!([page.matches("<script").count(), page.matches("<img").count(), page.matches("://").count()], [1, 0, 0]);
}

#[test]
fn reports_are_written_before_a_signal_ends_the_program() {
    use std::os::unix::process::ExitStatusExt;
    let folder = tempfile::tempdir().unwrap();
    let program = "def nap = sleep(0.05); nap; Process.kill(:TERM, $$); sleep";
    let mut command = cargo_bin_cmd!("inlay");
    let output = command.current_dir(&folder).args(["--profile", "out.html", "-e", program]).output().unwrap();
    assert_eq!(output.status.signal(), Some(15));
    assert!(std::fs::read_to_string(folder.path().join("out.html")).unwrap().contains("Object#nap"));
}

#[test]
fn each_address_in_a_heap_dump_has_a_line() {
    let program = r#"
        kept = [Object.new.extend(Comparable), Set[+"member"], proc { kept }]
        lines = ObjectSpace.dump_all(output: :string).lines.map { JSON.parse(it) }
        p lines.flat_map { [it["class"], *it["references"]] }.compact - lines.map { it["address"] }
    "#;
    cargo_bin_cmd!("inlay").args(["-rjson", "-robjspace", "-e", program]).assert().success().stdout("[]\n");
}
