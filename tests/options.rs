//! The options that the command shares with `ruby`, and where it finds libraries.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use assert_cmd::Command;
use tempfile::TempDir;

/// A folder to run the command in, with nothing of the tester's environment.
struct Place(TempDir);

impl Place {
    fn with(files: &[(&str, &str)]) -> Place {
        let place = Place(tempfile::tempdir().unwrap());
        for (name, text) in files {
            let path = place.0.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, text).unwrap();
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        place
    }

    /// Standard output, and then standard error.
    fn run(&self, variables: &[(&str, &str)], arguments: &[&str], input: &str) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_inlay"));
        command.current_dir(self.0.path()).env_clear().env("PATH", "nowhere").envs(variables.iter().copied());
        let output = command.args(arguments).write_stdin(input).timeout(Duration::from_secs(120)).output().unwrap();
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn filters_read_their_input_by_lines() {
    let table: [(&[&str], &str); 9] = [
        (&["-ne", "print if /c/"], "c:d e\n"),
        (&["-pe", "$_.upcase!"], "A:B\n\nC:D E\n"),
        (&["-pe", "gsub(/(.):/) { $1 * 2 }"], "aab\n\nccd e\n"),
        (&["-lane", "print $F.last"], "a:b\n\ne\n"),
        (&["-F:", "-a", "-n", "-e", "p $F[0]"], "\"a\"\n\"\\n\"\n\"c\"\n"),
        (&["-ne", "BEGIN { n = 0 }; n += $.; END { p n }"], "6\n"),
        (&["-ne", "print if 2..3"], "\nc:d e\n"),
        (&["-00", "-ne", "p $_"], "\"a:b\\n\\n\"\n\"c:d e\\n\"\n"),
        (&["-0777ne", "p $_.size"], "11\n"),
    ];
    for (arguments, expected) in table {
        assert_eq!(Place::with(&[]).run(&[], arguments, "a:b\n\nc:d e\n"), expected, "{arguments:?}");
    }
}

#[test]
fn editing_in_place_keeps_a_copy_and_survives_a_failure() {
    let place = Place::with(&[("a", "one\ntwo\n"), ("b", "three\n")]);
    assert_eq!(place.run(&[], &["-pi.old", "-e", "$_.upcase!", "a", "b"], ""), "");
    assert_eq!(["a", "b", "a.old"].map(|name| place.read(name)), ["ONE\nTWO\n", "THREE\n", "one\ntwo\n"]);
    assert!(place.run(&[], &["-pi", "-e", "raise 'no' if $. == 2", "a"], "").contains("RuntimeError"));
    assert_eq!(place.read("a"), "ONE\nTWO\n");
    assert_eq!(fs::read_dir(place.0.path()).unwrap().count(), 4);
}

#[test]
fn switches_set_what_ruby_sets() {
    let table: [(&[&str], &str, &str); 8] = [
        (&["-w"], "$VERBOSE, Warning[:deprecated]", "[true, true]"),
        (&["-W0"], "$VERBOSE, $-W", "[nil, 0]"),
        (&["-W:no-experimental", "-W:deprecated"], "Warning[:experimental], Warning[:deprecated]", "[false, true]"),
        (&["--enable=frozen-string-literal", "--disable-gems"], "'a'.frozen?, eval('%(a)').frozen?", "[true, true]"),
        (&["--enable", "all", "--disable-frozen-string-literal"], "'a'.frozen?", "[false]"),
        (
            &["-E", "binary:utf-8"],
            "Encoding.default_external.name, Encoding.default_internal.name",
            r#"["ASCII-8BIT", "UTF-8"]"#,
        ),
        (&["-Cinner"], "*Dir.children('.')", r#"["file"]"#),
        (&["--timeout", "100", "-d"], "$DEBUG", "[true]"),
    ];
    let place = Place::with(&[("inner/file", "")]);
    for (switches, values, expected) in table {
        let source = format!("p [{values}]");
        assert_eq!(place.run(&[], &[switches, &["-e", &source]].concat(), "").trim_end(), expected, "{switches:?}");
    }
    assert_eq!(
        place.run(&[], &["-se", "p [$a, $b_c, ARGV]", "--", "-a", "-b-c=1", "x"], ""),
        "[true, \"1\", [\"x\"]]\n"
    );
}

#[test]
fn a_bad_option_is_named_and_nothing_runs() {
    let table: [(&[&str], &str); 10] = [
        (&["-Z"], "invalid option -Z"),
        (&["--timeout", "-1"], "expected a number of seconds"),
        (&["--fuel", "-1"], "expected a whole number"),
        (&["--memory-limit", "-1"], "expected a size"),
        (&["--verbose=1"], "unexpected argument '--verbose'"),
        (&["--enable="], "missing argument for --enable"),
        (&["--encoding="], "missing argument for --encoding"),
        (&["--stdlib", "missing"], "No such file or directory -- missing"),
        (&["--stdlib", "main.rb"], "Not a directory -- main.rb"),
        (&["--sandbox", "--stdlib", "."], "cannot be used with"),
    ];
    let place = Place::with(&[("main.rb", "puts :started")]);
    for (options, expected) in table {
        let output = place.run(&[], &[options, &["main.rb"]].concat(), "");
        assert!(output.contains(expected) && !output.contains("started"), "{options:?}: {output}");
    }
}

#[test]
fn options_also_come_from_the_first_line_and_the_environment() {
    let place = Place::with(&[
        ("filter", "#!/usr/bin/env -S inlay -pl\n$_.reverse!"),
        ("letter", "Dear reader,\n#!ruby -w\np $VERBOSE, __LINE__, DATA.read\n__END__\nbye"),
        ("first/a.rb", "print 1"),
        ("second/a.rb", "print 2"),
        ("second/b.rb", "print 3"),
    ]);
    assert_eq!(place.run(&[], &["filter"], "ab\n"), "ba\n");
    assert_eq!(place.run(&[], &["-x", "letter"], ""), "true\n3\n\"bye\"\n");
    assert_eq!(place.run(&[], &[], "print DATA.read\n__END__\nrest"), "rest");
    let variables = [("RUBYOPT", "-w -rb"), ("RUBYLIB", "second")];
    assert_eq!(place.run(&variables, &["-Ifirst", "-ra", "-W1", "-e", "p $VERBOSE"], ""), "13false\n");
    assert_eq!(place.run(&variables, &["--sandbox", "-e", "p $VERBOSE, $:"], ""), "false\n[]\n");
    assert!(place.run(&[("RUBYOPT", "-e1")], &["-e", ""], "").contains("invalid switch in RUBYOPT: -e"));
}

#[test]
fn a_missing_library_comes_from_an_installed_ruby_or_says_how_to() {
    let place = Place::with(&[
        ("ruby/bin/ruby", ""),
        ("ruby/lib/ruby/4.0.0/extra.rb", "print 'standard '"),
        ("ruby/lib/ruby/4.0.0/stringio.rb", "print 'not the built-in one'"),
        ("ruby/lib/ruby/gems/4.0.0/gems/gem-1.9.0/lib/gem.rb", "print 'old'"),
        ("ruby/lib/ruby/gems/4.0.0/gems/gem-1.10.0/lib/gem.rb", "print 'gem'"),
        ("shims/ruby", "#!/bin/sh\nprintf %s \"$PWD/ruby/lib/ruby/4.0.0\""),
        ("own/extra.rb", "print 'own '"),
    ]);
    let needs = ["-rstringio", "-rextra", "-rextra", "-e", "require 'gem'"];
    for folder in ["ruby/bin", "shims"] {
        assert_eq!(place.run(&[("PATH", folder)], &needs, ""), "standard gem");
    }
    assert_eq!(place.run(&[], &[&["--stdlib", "ruby/lib/ruby/4.0.0", "-Iown"], &needs[..]].concat(), ""), "own gem");
    assert!(place.run(&[("PATH", "ruby/bin")], &["--sandbox", "-rextra", "-e", ""], "").contains("LoadError"));
    assert!(place.run(&[], &needs, "").contains("cannot load such file -- extra (add its folder with -I"));
    assert!(place.run(&[], &["-rfiddle", "-e", ""], "").contains("-- fiddle (it is a C extension"));
}

/// An installed Ruby in `ruby`, whose RubyGems knows one gem.
fn with_rubygems() -> Place {
    let rubygems = "print 'loading '
        module Gem; end
        module Kernel
          alias plain_require require
          def gem(name) = $LOAD_PATH.push(File.expand_path(name)) && name
          def require(name) = (gem(name) if name == 'extra'; plain_require(name))
        end";
    Place::with(&[
        ("ruby/bin/ruby", "#!/bin/sh\necho the other Ruby"),
        ("ruby/bin/tool", "#!/bin/sh\n=begin\n=end\n#!/usr/bin/env ruby\nputs File.basename($0); eval ARGV.join"),
        ("ruby/lib/ruby/4.0.0/rubygems.rb", rubygems),
        ("ruby/lib/ruby/4.0.0/rubygems/part.rb", "print 'part'"),
        ("ruby/lib/ruby/4.0.0/standard.rb", "print 'standard'"),
        ("ruby/lib/ruby/gems/4.0.0/specifications/default/standard-1.0.gemspec", ""),
        ("ruby/lib/ruby/gems/4.0.0/gems/extra-1.0/lib/extra.rb", "print 'beside'"),
        ("upgrades/specifications/standard-2.0.gemspec", ""),
        ("extra/extra.rb", "print 'chosen'"),
        ("shims/tool", "#!/bin/sh\necho a shim"),
        ("stubs/stub", "#!/bin/false\n# This file was generated by RubyGems.\np [defined?(Inlay), *ARGV]"),
        ("stubs/script", "#!/usr/bin/env ruby\np defined?(Inlay)"),
    ])
}

#[test]
fn rubygems_is_loaded_only_once_it_is_needed() {
    let place = with_rubygems();
    let table: [(&[&str], &str); 9] = [
        (&["-e", "print defined?(Gem), RUBY_ENGINE, Inlay::VERSION == RUBY_DESCRIPTION.split[1]"], "constantrubytrue"),
        (&["-e", "print Gem"], "loading Gem"),
        (&["-e", "print gem('extra')"], "loading extra"),
        (&["-rstandard", "-e", ""], "standard"),
        (&["-rextra", "-e", ""], "loading chosen"),
        (&["-rrubygems/part", "-e", ""], "loading part"),
        (&["--disable-gems", "-rextra", "-e", "p [defined?(Gem), defined?(gem)]"], "beside[nil, nil]\n"),
        (&["--disable-gems", "-rrubygems", "-e", "print Gem"], "loading Gem"),
        (&["--sandbox", "-e", "p [defined?(Gem), Object.constants.include?(:Gem)]"], "[nil, false]\n"),
    ];
    for (arguments, expected) in table {
        assert_eq!(place.run(&[("PATH", "ruby/bin")], arguments, ""), expected, "{arguments:?}");
    }
    let upgraded = [("PATH", "ruby/bin"), ("GEM_HOME", "upgrades")];
    assert_eq!(place.run(&upgraded, &["-rstandard", "-e", ""], ""), "loading standard");
    let alone = "p [defined?(Gem), defined?(DidYouMean), ([].frist rescue $!.corrections)]";
    assert_eq!(place.run(&[], &["-e", alone], ""), "[nil, nil, [:first]]\n");
}

#[test]
fn what_a_tool_starts_stays_on_inlay() {
    let place = with_rubygems();
    let root = place.0.path().to_str().unwrap();
    let (path, cache) = (format!("{root}/shims:{root}/stubs:{root}/ruby/bin"), format!("{root}/cache"));
    let variables = [("PATH", &*path), ("XDG_CACHE_HOME", &*cache)];
    let table = [
        ("system 'ruby', '-rstandard', '-e', ''", "standard"),
        ("system 'cd / && script'", "\"constant\"\n"),
        ("exec 'stub', '-x'", "[\"constant\", \"-x\"]\n"),
        ("system './stub', chdir: 'stubs'", "[\"constant\"]\n"),
        ("system 'tool'", "a shim\n"),
    ];
    for (code, expected) in table {
        assert_eq!(place.run(&variables, &["-S", "tool", code], ""), format!("tool\n{expected}"), "{code}");
    }
    assert_eq!(place.run(&variables, &["-e", "system 'ruby'"], ""), "the other Ruby\n");
    let chosen = ["--stdlib", "ruby/lib/ruby/4.0.0", "-S", "tool", "system 'tool \"require(%(standard))\" && :'"];
    assert_eq!(place.run(&variables[1..], &chosen, ""), "tool\ntool\nstandard");
    assert!(place.run(&variables, &["-S", "missing"], "").contains("No such file or directory -- missing"));
}

#[test]
fn backtraces_are_cut_to_a_limit() {
    let program = "def a = raise('no')\ndef b = a\ndef c = b\np Thread::Backtrace.limit\nc";
    let run = |option| Place::with(&[]).run(&[], &[option, "-e", program], "");
    let start = "-e:1:in 'Object#a': no (RuntimeError)\n\tfrom -e:2:in 'Object#b'\n";
    assert_eq!(run("--backtrace-limit=1"), format!("1\n{start}\t ... 2 levels...\n"));
    // One line is shown sooner than counted.
    let whole = format!("{start}\tfrom -e:3:in 'Object#c'\n\tfrom -e:5:in '<main>'\n");
    assert_eq!(run("--backtrace-limit=2"), format!("2\n{whole}"));
    assert_eq!(run("--backtrace-limit=-1"), format!("-1\n{whole}"));
    assert!(run("--backtrace-limit=x").contains("wrong limit for backtrace length"));
}

#[test]
fn old_and_unknown_options_are_taken() {
    let place = Place::with(&[("both", "#!/bin/sh\nexec inlay \"$0\"\n#!/usr/bin/env ruby\np __LINE__")]);
    assert_eq!(place.run(&[], &["both"], ""), "4\n");
    assert_eq!(place.run(&[], &["-Ke", "-e", "puts __ENCODING__, Encoding.default_external"], ""), "EUC-JP\nEUC-JP\n");
    let warned = place.run(&[], &["--enable=nothing", "-e", "p 1"], "");
    assert_eq!(warned, "1\ninlay: warning: unknown argument for --enable: 'nothing'\n");
}

#[test]
fn the_sandbox_cannot_change_its_process() {
    let program = "p respond_to?(:fork, true), Process.respond_to?(:fork), Thread.respond_to?(:fork)
        [-> { fork }, -> { Process.daemon }, -> { IO.popen('-') }, -> { Process.setsid }].each do |attempt|
          attempt.call
        rescue NotImplementedError, SystemCallError => e
          p e.class
        end";
    let refusals = format!("false\nfalse\ntrue\n{}Errno::EACCES\n", "NotImplementedError\n".repeat(3));
    assert_eq!(Place::with(&[]).run(&[], &["--sandbox", "-e", program], ""), refusals);
}
