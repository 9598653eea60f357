//! What scripts can and cannot do with files and processes under each grant.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use inlay::{Builder, ErrorKind, Vm};
use tempfile::TempDir;

/// The folders `in`, `out` and `both`, each with a file and with links to a file and a folder that are not granted.
struct Site(TempDir);

impl Site {
    fn new() -> Site {
        let site = Site(tempfile::tempdir().unwrap());
        for folder in ["private", "in", "out", "both"] {
            fs::create_dir(site.at(folder)).unwrap();
            fs::write(site.at(folder).join("file"), folder).unwrap();
        }
        for folder in ["in", "out", "both"] {
            symlink("../private/file", site.at(folder).join("link")).unwrap();
            symlink(site.at("private"), site.at(folder).join("door")).unwrap();
        }
        site
    }

    fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn vm(&self, settings: Builder) -> Vm {
        let readable = settings.allow_read(self.at("in")).allow_read(self.at("both"));
        let mut vm = readable.allow_write(self.at("out")).allow_write(self.at("both")).build().unwrap();
        vm.eval::<()>("def at(name) = $root + '/' + name; def start(root) = $root = root").unwrap();
        vm.call::<()>("start", (self.0.path().to_str().unwrap(),)).unwrap();
        vm
    }
}

fn assert_denied(vm: &mut Vm, source: &str) {
    assert_eq!(vm.eval::<()>(source).expect_err(source).class_name(), "Errno::EACCES", "{source}");
}

const READS: [&str; 4] = ["File.read(path)", "File.open(path, 'r+')", "Dir.children(path)", "IO.sysopen(path)"];
const CHANGES: [&str; 8] = [
    "File.write(path, '')",
    "File.open(path, 'a')",
    "File.open(path, File::RDONLY | File::TRUNC)",
    "File.truncate(path, 0)",
    "File.chmod(0, path)",
    "File.utime(0, 0, path)",
    "File.chown(0, 0, path)",
    "IO.copy_stream(at('in/file'), path)",
];
/// These act on a link itself, so only the way to it can lead out.
const ENTRY_CHANGES: [&str; 8] = [
    "File.delete(path)",
    "Dir.rmdir(path)",
    "Dir.mkdir(path)",
    "File.lutime(0, 0, path)",
    "File.rename(path, at('both/taken'))",
    "File.rename(at('both/file'), path)",
    "File.link(path, at('both/taken'))",
    "File.symlink('file', path)",
];

#[test]
fn no_method_leaves_a_granted_folder() {
    let site = Site::new();
    let mut vm = site.vm(Vm::builder());
    for path in ["private/file", "both/../private/file", "both/door/file", "both/..", "both/link", "both/door/"] {
        let on_entries = ENTRY_CHANGES.iter().filter(|_| !matches!(path, "both/link" | "both/door/"));
        for action in READS.iter().chain(&CHANGES).chain(on_entries).chain(&["File.stat(path)", "File.realpath(path)"])
        {
            assert_denied(&mut vm, &format!("path = at('{path}'); {action}"));
        }
    }
    let found = "Dir.glob(['*', 'both/door/*', 'both/../*', 'both/*/*', 'both/**/file'].map { at(it) }).size";
    assert_eq!(vm.eval::<usize>(found).unwrap(), 1);
    for source in ["File.symlink('..', at('both/up'))", "File.symlink($root, at('both/up'))", "Dir.chdir($root)"] {
        assert_denied(&mut vm, source);
    }
    assert_eq!(fs::read_to_string(site.at("private/file")).unwrap(), "private");
    assert_eq!(fs::read_dir(site.at("private")).unwrap().count(), 1);
}

#[test]
fn reading_and_writing_are_separate_rights() {
    let site = Site::new();
    let mut vm = site.vm(Vm::builder());
    for action in CHANGES.iter().chain(&ENTRY_CHANGES).chain(&["File.open(path) { it.chmod(0) }"]) {
        assert_denied(&mut vm, &format!("path = at('in/file'); {action}"));
    }
    for action in READS.iter().chain(&["File.rename(path, at('both/taken'))", "File.link(path, at('both/taken'))"]) {
        assert_denied(&mut vm, &format!("path = at('out/file'); {action}"));
    }
    let work = "Dir.mkdir(at('both/new')); File.rename(at('both/file'), at('both/new/file'))
        File.symlink('new/file', at('both/near')); File.chmod(0o6700, at('both/near')); File.delete(at('both/link'))
        File.open(at('both/near'), 'r+') { it.write('B'); it.rewind; it.read }";
    assert_eq!(vm.eval::<String>(work).unwrap(), "Both");
    assert_eq!(fs::metadata(site.at("both/new/file")).unwrap().permissions().mode() & 0o7777, 0o700);
}

#[test]
fn a_script_names_only_its_own_descriptors_and_has_few() {
    let site = Site::new();
    let mut vm = site.vm(Vm::builder());
    let private = fs::File::open(site.at("private/file")).unwrap();
    let number = std::os::fd::AsRawFd::as_raw_fd(&private);
    assert_eq!(vm.eval::<()>(&format!("IO.new({number})")).unwrap_err().class_name(), "Errno::EBADF");
    ["IO.new(0).read", "STDOUT.stat", "STDERR.seek(0)"].into_iter().for_each(|source| assert_denied(&mut vm, source));
    vm.eval::<()>("1000.times { File.open(at('in/file')) }").unwrap();
    let hoard = "Array.new(1000) { File.open(at('in/file')) }";
    assert_eq!(vm.eval::<()>(hoard).unwrap_err().class_name(), "Errno::EMFILE");
}

#[test]
fn an_unclosed_file_is_written_by_the_end_of_the_call() {
    let site = Site::new();
    let mut vm = site.vm(Vm::builder());
    vm.eval::<()>("File.open(at('out/dropped'), 'w') << 'a'; GC.start; $kept = File.open(at('out/kept'), 'w') << 'b'")
        .unwrap();
    assert_eq!(["out/dropped", "out/kept"].map(|name| fs::read_to_string(site.at(name)).unwrap()), ["a", "b"]);
}

#[test]
fn processes_need_their_grant() {
    let mut vm = Vm::builder().build().unwrap();
    for source in ["spawn('true')", "`true`", "IO.popen('true')", "IO.pipe", "exec('true')", "Process.kill(0, $$)"] {
        assert_denied(&mut vm, source);
    }
    assert!(vm.eval::<bool>("system('true').nil?").unwrap());

    let mut vm = Vm::builder().allow_processes().build().unwrap();
    assert_eq!(vm.eval::<String>("ENV['OWN'] = 'own'; `echo [$OWN$CARGO]`").unwrap(), "[own]\n");
    ["exec('true')", "Process.kill(0, $$)"].into_iter().for_each(|source| assert_denied(&mut vm, source));
    assert!(vm.eval::<bool>("Process.kill(:KILL, pid = spawn('sleep 30')); Process.wait == pid").unwrap());
}

#[test]
fn no_grant_lets_a_script_copy_or_change_the_process() {
    let mut vm = Vm::builder().allow_processes().build().unwrap();
    let asks = "Array.new(2000) { respond_to?(:fork, true) || Process.respond_to?(:fork) }.any?";
    assert!(!vm.eval::<bool>(asks).unwrap());
    for source in ["fork", "Process.fork { }", "Process._fork", "Process.daemon", "IO.popen('-')"] {
        assert_eq!(vm.eval::<()>(source).expect_err(source).class_name(), "NotImplementedError", "{source}");
    }
    for source in [
        "Process.setsid",
        "Process.setpgrp",
        "Process.euid = Process.euid",
        "spawn('true', rlimit_core: 0)",
        "spawn('true', uid: Process.uid)",
        "IO.pipe[0].ioctl(0x541B, +'')",
        "'key'.crypt('$5$salt')",
    ] {
        assert_denied(&mut vm, source);
    }
    let title = fs::read("/proc/self/cmdline").unwrap();
    vm.eval::<()>("$0 = 'another'").unwrap();
    assert_eq!(fs::read("/proc/self/cmdline").unwrap(), title);
}

#[test]
fn a_mapped_file_keeps_to_its_grant_and_may_shrink() {
    let site = Site::new();
    let mut vm = site.vm(Vm::builder());
    vm.eval::<()>("Warning[:experimental] = false").unwrap();
    assert_denied(&mut vm, "IO::Buffer.map(File.open(at('in/file')))");
    assert_denied(&mut vm, "IO::Buffer.map(File.open(at('out/file'), 'a'), nil, 0, IO::Buffer::READONLY)");
    let shrunk = "file = File.open(at('both/file'), 'r+'); IO::Buffer.map(file).tap { file.truncate(0) }.get_string";
    assert_eq!(vm.eval::<()>(shrunk).unwrap_err().class_name(), "IO::Buffer::InvalidatedError");
}

#[test]
fn a_limit_ends_every_wait() {
    let site = Site::new();
    let mut vm = site.vm(Vm::builder().allow_processes().timeout(Duration::from_millis(100)));
    let waits = [
        "($ends = IO.pipe)[0].gets",
        "($ends = IO.pipe)[1].write('x' * 1_000_000)",
        "IO.select([])",
        "system('sleep 2 >&- 2>&-')",
        "File.mkfifo(at('both/pipe')); File.write(at('both/pipe'), 'x')",
        "File.read(at('both/pipe'))",
        "($files = Array.new(2) { File.open(at('in/file')) }).each { it.flock(File::LOCK_EX) }",
        "Dir.glob('{a,b}' * 60)",
    ];
    for source in waits {
        assert_eq!(vm.eval::<()>(source).expect_err(source).kind(), ErrorKind::Timeout, "{source}");
    }
}

/// Where each standard descriptor leads, and which signals the process ignores and catches.
#[cfg(target_os = "linux")]
fn process_settings() -> (Vec<PathBuf>, Vec<String>) {
    let streams = (0..3).filter_map(|number| fs::read_link(format!("/proc/self/fd/{number}")).ok());
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let signals = status.lines().filter(|line| line.starts_with("SigIgn") || line.starts_with("SigCgt"));
    (streams.collect(), signals.map(str::to_owned).collect())
}

#[test]
#[cfg(target_os = "linux")]
fn a_script_changes_no_descriptor_or_signal_of_the_host() {
    let (site, before) = (Site::new(), process_settings());
    let mut vm = site.vm(Vm::builder().allow_processes());
    vm.eval::<()>("STDOUT.reopen(at('out/log'), 'w'); STDERR.reopen(STDOUT); STDIN.reopen(at('in/file'))").unwrap();
    vm.eval::<()>("puts 1; STDERR.puts 2; system('cat'); [STDIN, STDOUT, STDERR].each(&:close)").unwrap();
    for source in ["trap('INT') { }", "trap('PIPE', 'SYSTEM_DEFAULT')", "trap('HUP', 'IGNORE')"] {
        assert_denied(&mut vm, source);
    }
    assert_eq!(fs::read_to_string(site.at("out/log")).unwrap(), "1\n2\nin");
    assert_eq!(process_settings(), before);
}

#[test]
fn a_script_waits_for_no_child_of_the_host() {
    let mut child = std::process::Command::new("true").spawn().unwrap();
    let mut vm = Vm::builder().allow_processes().build().unwrap();
    assert_eq!(vm.eval::<usize>("spawn('sleep 0.1'); Process.waitall.size").unwrap(), 1);
    assert_eq!(vm.eval::<()>(&format!("Process.wait({})", child.id())).unwrap_err().class_name(), "Errno::ECHILD");
    assert!(child.wait().unwrap().success());
}

#[test]
#[cfg(target_os = "linux")]
fn children_that_nobody_waits_for_do_not_stay_zombies() {
    let await_reaping = |id: i32| {
        let deadline = Instant::now() + Duration::from_secs(60);
        while fs::exists(format!("/proc/{id}")).unwrap() {
            assert!(Instant::now() < deadline, "{id} is never reaped");
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    let mut vm = Vm::builder().allow_processes().build().unwrap();
    await_reaping(vm.eval("$id = spawn('sleep 0.1; exit 7')").unwrap());
    assert_eq!(vm.eval::<i32>("Process.wait2($id)[1].exitstatus").unwrap(), 7);

    let outliving = vm.eval("IO.popen('cat', 'w').then { ($pipe = it).pid }").unwrap();
    drop(vm);
    await_reaping(outliving);
}
