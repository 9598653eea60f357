//! The command line, and what it does with bad input.

use std::io::Read;
use std::process::Stdio;
use std::time::Duration;

use assert_cmd::Command;

const INLAY: &str = env!("CARGO_BIN_EXE_inlay");

struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

fn inlay_with_input(arguments: &[&str], input: &str) -> Run {
    let output = Command::new(INLAY).args(arguments).write_stdin(input).timeout(Duration::from_secs(120)).output();
    let output = output.unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run { status: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
}

fn inlay(arguments: &[&str]) -> Run {
    inlay_with_input(arguments, "")
}

#[test]
fn runs_a_file_with_its_arguments() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("helper.rb"), "def twice(x) = x * 2").unwrap();
    let main = folder.path().join("main.rb");
    std::fs::write(&main, "require_relative 'helper'\np ARGV, twice(21), $0 == __FILE__").unwrap();
    let run = inlay(&[main.to_str().unwrap(), "a", "-v", "--help"]);
    assert_eq!((run.status, &*run.out), (Some(0), "[\"a\", \"-v\", \"--help\"]\n42\ntrue\n"));
}

#[test]
fn joins_lines_given_with_e() {
    assert_eq!(inlay(&["-e", "x = 1", "-e", "p x, __LINE__, ARGV", "y"]).out, "1\n2\n[\"y\"]\n");
}

#[test]
fn reads_the_program_or_its_input_from_standard_input() {
    assert_eq!(inlay_with_input(&[], "puts 1 + 2").out, "3\n");
    assert_eq!(inlay_with_input(&["-", "a"], "p ARGV").out, "[\"a\"]\n");
    assert_eq!(inlay_with_input(&["-e", "p gets, $stdin.read, gets"], "a\nb\n").out, "\"a\\n\"\n\"b\\n\"\nnil\n");
}

#[test]
fn prints_its_version_and_help() {
    assert!(inlay(&["-v"]).out.starts_with("inlay "));
    assert!(inlay(&["--help"]).out.contains("--gc-stress"));
    let run = inlay(&["--no-such-option"]);
    assert!(run.status != Some(0) && run.err.contains("--no-such-option"));
}

#[test]
fn checks_and_dumps_without_running() {
    assert_eq!(inlay(&["-c", "-e", "puts 1"]).out, "Syntax OK\n");
    assert_eq!(inlay(&["-c", "-e", "puts("]).status, Some(1));
    assert!(inlay(&["--dump=insns", "-e", "Missing.new(1)"]).out.contains("opt_new"));
}

#[test]
fn a_syntax_error_shows_its_place() {
    let run = inlay(&["-e", "puts 1", "-e", "x = 1 + )"]);
    assert_eq!((run.status, &*run.out), (Some(1), ""));
    assert!(
        run.err.contains("-e:2: syntax error") && run.err.contains("> 2 | x = 1 + )\n    |         ^"),
        "{}",
        run.err
    );
}

#[test]
fn an_uncaught_exception_is_reported_after_the_output() {
    let run = inlay(&["-e", "def fail! = raise(ArgumentError, 'no')", "-e", "print 'kept'; fail!"]);
    assert_eq!((run.status, &*run.out), (Some(1), "kept"));
    assert_eq!(run.err, "-e:1:in 'Object#fail!': no (ArgumentError)\n\tfrom -e:2:in '<main>'\n");
}

#[test]
fn a_missing_file_is_named() {
    let run = inlay(&["no_such_file.rb"]);
    assert_eq!((run.status, &*run.err), (Some(1), "inlay: No such file or directory -- no_such_file.rb (LoadError)\n"));
}

#[test]
fn endless_recursion_is_an_exception() {
    let run = inlay(&["-e", "def down = down + 1; down"]);
    assert_eq!(run.status, Some(1));
    assert!(run.err.contains("stack level too deep (SystemStackError)") && run.err.lines().count() < 30);
}

#[test]
fn exit_keeps_the_output_and_runs_handlers() {
    let run = inlay(&["-e", "at_exit { print 'b' }; print 'a'; exit 3"]);
    assert_eq!((run.status, &*run.out, &*run.err), (Some(3), "ab", ""));
    let run = inlay(&["-e", "print 'a'; abort 'why'"]);
    assert_eq!((run.status, &*run.out, &*run.err), (Some(1), "a", "why\n"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut command = std::process::Command::new(INLAY);
    let mut child =
        command.args(["-e", "loop { puts 1 }"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stderr, b"");
    assert!(inlay(&["-e", "IO.pipe { |reader, writer| reader.close; writer << 1 }"]).err.contains("Errno::EPIPE"));
}

#[test]
fn a_limit_ends_the_run_with_status_3_and_names_the_line() {
    let source = "at_exit { puts 1 }\na = []; loop { a << 'x' * 99 }";
    for (flag, amount, name) in [("--fuel", "9999", "fuel"), ("--memory-limit", "4M", "memory")] {
        let run = inlay(&[flag, amount, "-e", source]);
        assert_eq!((run.status, &*run.out), (Some(3), ""));
        assert!(run.err.starts_with("-e:2:") && run.err.ends_with(&format!("the {name} limit\n")), "{}", run.err);
    }
    assert!(inlay(&["--timeout", "0.1", "-e", "sleep"]).err.ends_with("the time limit\n"));
    assert_eq!(inlay(&["--memory-limit", "lots", "-e", "1"]).status, Some(2));
}

#[test]
fn memory_ends_the_loading_of_a_file_without_an_end() {
    assert!(inlay(&["--memory-limit", "4M", "-e", "load '/dev/zero'"]).err.ends_with("the memory limit\n"));
}

#[test]
fn the_sandbox_grants_nothing() {
    assert_eq!(inlay(&["--sandbox", "-e", "p ENV.size, File.exist?('Cargo.toml')"]).out, "0\nfalse\n");
    if cfg!(feature = "socket") {
        let source = "require 'socket'; TCPServer.new('127.0.0.1', 0) rescue p $!.class";
        assert_eq!(inlay(&["--sandbox", "-e", source]).out, "Errno::EACCES\n");
    }
}

#[test]
fn time_ends_a_wait_for_input_or_for_room_to_print() {
    for source in ["gets", "load '/dev/stdin'", "loop { puts 'x' * 99 }"] {
        let mut command = std::process::Command::new(INLAY);
        command.args(["--timeout", "0.2", "-e", source]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let _open_input = child.stdin.take();
        assert_eq!(child.wait().unwrap().code(), Some(3), "{source}");
    }
}

#[test]
fn a_write_that_fails_is_reported_even_if_its_file_was_never_closed() {
    let folder = tempfile::tempdir().unwrap();
    for ending in ["; nil", "; GC.start", ".close"] {
        let source = format!("def note = File.open('big', 'w') << 'x' * 2000; note{ending}");
        let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" -e \"$1\"";
        let output = Command::new("sh").args(["-c", script, INLAY, &source]).current_dir(&folder).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{ending}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("File too large"), "{ending}");
    }
}

#[test]
fn lines_that_one_thread_has_read_ahead_are_there_for_another() {
    let source = "reader, writer = IO.pipe; takers = Array.new(3) { Thread.new { reader.gets } }; sleep 0.02
        writer.puts(1, 2, 3); print takers.map(&:value).sort.join";
    assert_eq!(inlay(&["-e", source]).out, "1\n2\n3\n");
}

#[test]
fn a_limit_loses_nothing_that_was_written_to_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log");
    let run =
        inlay(&["--fuel", "9999", "-e", "log = File.open(ARGV[0], 'w') << 'kept'; loop {}", path.to_str().unwrap()]);
    assert_eq!((run.status, &*std::fs::read_to_string(path).unwrap()), (Some(3), "kept"));
}

#[test]
fn a_signal_that_was_held_back_ends_a_later_read() {
    let source = r#"ends = IO.pipe; trap("INT", "DEFAULT")
                    Thread.handle_interrupt(Interrupt => :never) do
                      Process.kill(:INT, $$); Thread.new {}.join
                      Thread.handle_interrupt(Interrupt => :on_blocking) { ends[0].read }
                    rescue Interrupt
                      puts "raised"
                    end"#;
    assert_eq!(inlay(&["-e", source]).out, "raised\n");
}

#[test]
fn an_interrupt_that_ends_a_child_is_raised_too() {
    let run = inlay(&[
        "-e",
        "trap('INT', 'DEFAULT'); begin; system('kill -INT $PPID $$'); puts 'went on'; rescue Interrupt; puts 'raised'; end",
    ]);
    assert_eq!(run.out, "raised\n");
}

#[test]
fn a_trap_waits_for_a_native_method_and_an_interrupt_does_not() {
    let trapped = r#"text = "a," * 1_000_000; trap("USR1") { text.clear }; spawn("sleep 0.05; kill -USR1 #$$")
                     p text.split(",").size % 1_000_000; sleep 0.01 until text.empty?"#;
    assert_eq!(inlay(&["-e", trapped]).out, "0\n");
    let endless = r#"tower = 60.times.inject([]) { |inner, _| [inner, inner] }; trap("USR1") {}; trap("INT", "DEFAULT")
                     begin; spawn("sleep 0.05; kill -INT #$$"); tower.hash; rescue Interrupt; puts "raised"; end"#;
    assert_eq!(inlay(&["-e", endless]).out, "raised\n");
}
