//! The prompt, driven through a pseudo-terminal.

#![cfg(feature = "repl")]

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};

const PATIENCE: Duration = Duration::from_secs(60);
/// The line editor turns bracketed paste on once it is ready for keys.
const READY: &str = "\x1b[?2004h";

struct Terminal {
    child: Child,
    screen: File,
    unread: String,
}

impl Terminal {
    fn open(home: &Path, arguments: &[&str]) -> Terminal {
        let screen = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        pty::grantpt(&screen).and_then(|()| pty::unlockpt(&screen)).unwrap();
        let name = pty::ptsname(&screen, Vec::new()).unwrap();
        let keys = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_inlay"));
        command.args(arguments).env_clear().env("HOME", home).env("TERM", "xterm").env("NO_COLOR", "1");
        command.stdin(keys.try_clone().unwrap()).stdout(keys.try_clone().unwrap()).stderr(keys);
        let take_terminal =
            || rustix::process::setsid().and_then(|_| rustix::process::ioctl_tiocsctty(rustix::stdio::stdin()));
        // SAFETY: both are bare system calls, which may be made between `fork` and `exec`.
        unsafe { command.pre_exec(move || Ok(take_terminal()?)) };
        Terminal { child: command.spawn().unwrap(), screen: screen.into(), unread: String::new() }
    }

    /// Reads up to and past `wanted`.
    fn shows(&mut self, wanted: &str) -> &mut Terminal {
        let mut buffer = [0; 4096];
        while !self.unread.contains(wanted) {
            let ready = poll(&mut [PollFd::new(&self.screen, PollFlags::IN)], Some(&PATIENCE.try_into().unwrap()));
            let count = if ready == Ok(1) { self.screen.read(&mut buffer).unwrap_or(0) } else { 0 };
            assert!(count > 0, "{wanted:?} is not in {:?}", self.unread);
            self.unread += &String::from_utf8_lossy(&buffer[..count]);
        }
        self.unread = self.unread.split_once(wanted).unwrap().1.to_owned();
        self
    }

    fn press(&mut self, keys: &str) -> &mut Terminal {
        self.screen.write_all(keys.as_bytes()).unwrap();
        self
    }

    fn enter(&mut self, line: &str) -> &mut Terminal {
        self.shows(READY).press(line).press("\r")
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn entries_share_variables_and_may_span_lines() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::open(home.path(), &[]);
    terminal.enter("half = 20 + 1").shows("=> 21").enter("_ * 2").shows("=> 42").enter("half /3").shows("=> 7");
    terminal.enter("def twice(n)").enter("[n,").enter("n]").enter("end").shows("=> :twice");
    terminal.enter("twice(<<A)").enter("é").enter("A").shows(r#"=> ["é\n", "é\n"]"#);
    terminal.enter("def wrong; )").shows("SyntaxError").enter("twyce(1)").shows("Did you mean?  twice");
    terminal.enter("BasicObject.new").shows("=> #<BasicObject>").enter("at_exit { puts 6 * 9 }; exit 5").shows("54");
    assert_eq!(terminal.child.wait().unwrap().code(), Some(5));
}

#[test]
fn ctrl_c_and_limits_stop_only_the_entry() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::open(home.path(), &["--memory-limit", "32M"]);
    terminal.enter("kept = 7; begin; puts 100 + 1; loop {}; ensure; puts 200 + 2; end").shows("101").press("\x03");
    terminal.shows("202").shows("Interrupt").enter("if true").shows(READY).press("\x03");
    terminal.enter("[].then { |all| loop { all << 'x' * 1000 } }").shows("stopped by the memory limit");
    terminal.enter("kept * 2").shows("=> 14").shows(READY).press("\x04");
    assert_eq!(terminal.child.wait().unwrap().code(), Some(0));
}

#[test]
fn names_complete_and_history_outlives_the_run() {
    let home = tempfile::tempdir().unwrap();
    let mut terminal = Terminal::open(home.path(), &[]);
    terminal.enter("greeting = 'hi'").enter("greet\t.swapcase.upcas\t").shows(r#"=> "HI""#);
    terminal.enter("[3, 4].each_con\t(2).to_a").shows("=> [[3, 4]]").enter("Float::MANT\t").shows("=> 53");
    terminal.enter("Math.hyp\t(3, 4)").shows("=> 5.0");
    drop(terminal);
    assert!(fs::read_to_string(home.path().join(".inlay_history")).unwrap().contains("greeting = 'hi'\n"));
    Terminal::open(home.path(), &[]).enter("\x1b[A").shows("=> 5.0");
}
