//! Starting another program with the descriptors that it is to have.

use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use rustix::fs::Access;
use rustix::io::{Errno, fcntl_dupfd_cloexec};

use crate::table::{FIRST_NUMBER, set_blocking};
use crate::{Bytes, Descriptor, Disposition, Owner, Stat, Stream, System};

const DEFAULT_PATH: &[u8] = b"/usr/local/bin:/usr/bin:/bin";
const SHELL: &[u8] = b"/bin/sh";

/// A program to start.
pub struct Launch {
    pub program: Bytes,
    /// Its name for itself, and then its arguments.
    pub words: Vec<Bytes>,
    pub environment: Vec<(Bytes, Bytes)>,
    /// What it has under each number, where that is not what it would inherit. `None` closes the number.
    pub descriptors: Vec<(i32, Option<Descriptor>)>,
    pub folder: Option<Bytes>,
    /// The process group to join, or 0 for one of its own.
    pub group: Option<i32>,
    /// The soft and the hard limit on some of the system's `RLIMIT_` resources. Only the command may set these, or
    /// the owner.
    pub limits: Vec<(i32, [u64; 2])>,
    pub owner: Owner,
}

/// What the child does between `fork` and `exec`. With nothing to do there, the quicker `posix_spawn` is used.
#[derive(Default)]
struct Rearrangement {
    /// Each copy goes to its number. No copy has a number that is wanted.
    moves: Vec<(OwnedFd, i32)>,
    closed: Vec<i32>,
    /// These fill the wanted numbers that were free, or the pipe on which a failed `exec` is reported might get one.
    placeholders: Vec<OwnedFd>,
    ignores_pipe: bool,
    limits: Vec<(i32, [u64; 2])>,
    owner: Owner,
}

impl Rearrangement {
    fn plan(descriptors: &[(i32, Option<Descriptor>)]) -> io::Result<Rearrangement> {
        let (mut plan, mut passed) = (Rearrangement::default(), Vec::new());
        for (number, descriptor) in descriptors {
            match descriptor {
                None => plan.closed.push(*number),
                Some(descriptor) if *number >= FIRST_NUMBER => passed.push((descriptor.fd()?, *number)),
                Some(_) => {}
            }
        }
        for (fd, number) in &passed {
            let nearest = fcntl_dupfd_cloexec(fd, *number).map_err(|_| Errno::BADF)?;
            plan.placeholders.extend((nearest.as_raw_fd() == *number).then_some(nearest));
        }
        for (fd, number) in &passed {
            plan.moves.push((fcntl_dupfd_cloexec(fd, FIRST_NUMBER)?, *number));
        }
        Ok(plan)
    }

    fn attach_to(self, command: &mut Command) {
        let keeps_rights = self.limits.is_empty() && self.owner == (None, None);
        if self.moves.is_empty() && self.closed.is_empty() && !self.ignores_pipe && keeps_rights {
            return;
        }
        // SAFETY: `apply` allocates nothing, takes no lock, and makes only calls that are safe after `fork`.
        unsafe { command.pre_exec(move || self.apply()) };
    }

    fn apply(&self) -> io::Result<()> {
        for (copy, number) in &self.moves {
            // SAFETY: the program that owned what is under this number is about to be replaced.
            if unsafe { libc::dup2(copy.as_raw_fd(), *number) } < 0 {
                return Err(io::Error::last_os_error());
            }
        }
        for &number in &self.closed {
            // SAFETY: this only sets a flag, and fails harmlessly for a number that is not open.
            unsafe { libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
        if self.ignores_pipe {
            Disposition::Ignore.install(libc::SIGPIPE)?;
        }
        for &(resource, limit) in &self.limits {
            crate::process::limit_resource(resource, limit)?;
        }
        // The user comes last, since it may lack the right to change the rest.
        if let Some(group) = self.owner.1 {
            nix::unistd::setgid(group.into())?;
        }
        if let Some(user) = self.owner.0 {
            nix::unistd::setuid(user.into())?;
        }
        Ok(())
    }
}

fn check_runs(file: &Path) -> io::Result<()> {
    rustix::fs::access(file, Access::EXEC_OK)?;
    if Stat::from(rustix::fs::stat(file)?).is_file() { Ok(()) } else { Err(Errno::ACCESS.into()) }
}

fn text(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}

impl Launch {
    fn stdio(&self, system: &System, stream: Stream) -> io::Result<Stdio> {
        let given = self.descriptors.iter().rfind(|(number, _)| *number == stream as i32).map(|pair| pair.1.clone());
        let source = match given.unwrap_or_else(|| Some(system.standard(stream))) {
            None | Some(Descriptor::Host(Stream::Input, false)) => return Ok(Stdio::null()),
            Some(source) => source,
        };
        // Programs expect their standard streams to block.
        if matches!(source, Descriptor::File(_)) || system.is_unconfined() {
            set_blocking(source.raw()?.as_fd(), true)?;
        }
        Ok(match source {
            Descriptor::Host(own, _) if own == stream => Stdio::inherit(),
            _ => source.raw()?.as_fd().try_clone_to_owned()?.into(),
        })
    }

    fn command(&self, system: &System, program: &[u8], words: &[Bytes], ignores_pipe: bool) -> io::Result<Command> {
        let mut command = Command::new(text(program));
        let (limits, owner) = (self.limits.clone(), self.owner);
        Rearrangement { ignores_pipe, limits, owner, ..Rearrangement::plan(&self.descriptors)? }
            .attach_to(&mut command);
        command.arg0(text(&words[0])).args(words[1..].iter().map(|word| text(word)));
        command.env_clear().envs(self.environment.iter().map(|(name, value)| (text(name), text(value))));
        command.stdin(self.stdio(system, Stream::Input)?);
        command.stdout(self.stdio(system, Stream::Output)?).stderr(self.stdio(system, Stream::Error)?);
        if let Some(folder) = &self.folder {
            command.current_dir(text(folder));
        }
        if let Some(group) = self.group {
            command.process_group(group);
        }
        Ok(command)
    }

    /// The file to run. It is checked now, since an `exec` that fails has already moved the process's descriptors.
    fn file(&self, system: &System) -> io::Result<Bytes> {
        let folder = Path::new(text(self.folder.as_deref().unwrap_or(b".")));
        if !Stat::from(rustix::fs::stat(folder)?).is_dir() {
            return Err(Errno::NOTDIR.into());
        }
        if self.program.contains(&b'/') {
            return check_runs(&folder.join(text(&self.program))).map(|()| self.program.clone());
        }
        let own_path = self.environment.iter().find(|(name, _)| name == b"PATH").map(|(_, path)| path.clone());
        system.find_program(&self.program, own_path.or_else(|| system.variable(b"PATH")).as_deref())
    }

    /// Gives the command to `start`, and then the shell's if the file turns out to be a script with no `#!` line.
    pub(crate) fn start<T>(
        &self,
        system: &System,
        ignores_pipe: bool,
        start: impl Fn(&mut Command) -> io::Result<T>,
    ) -> io::Result<T> {
        system.may_start()?;
        if !self.limits.is_empty() || self.owner != (None, None) {
            system.require_process()?;
        }
        let program = self.file(system)?;
        match start(&mut self.command(system, &program, &self.words, ignores_pipe)?) {
            Err(error) if error.raw_os_error() == Some(libc::ENOEXEC) => {
                let words = [&[b"sh".to_vec(), program], &self.words[1..]].concat();
                start(&mut self.command(system, SHELL, &words, ignores_pipe)?)
            }
            outcome => outcome,
        }
    }
}

impl System {
    /// The first program called `name` in the folders of `path`.
    pub fn find_program(&self, name: &[u8], path: Option<&[u8]>) -> io::Result<Bytes> {
        self.may_start()?;
        let folders = path.unwrap_or(DEFAULT_PATH).split(|&byte| byte == b':');
        let mut files = folders.map(|folder| [if folder.is_empty() { b"." } else { folder }, name].join(&b'/'));
        files.find(|file| check_runs(Path::new(text(file))).is_ok()).ok_or(Errno::NOENT.into())
    }

    /// Replaces the process, or else says why it could not.
    pub fn exec(&self, launch: &Launch) -> io::Result<()> {
        self.require_grant()?;
        // Rust resets this signal for the new program, and leaves it so if that cannot start.
        let on_pipe = Disposition::Ignore.install(libc::SIGPIPE)?;
        let outcome = launch.start(self, self.passes_on_ignored_pipe.get(), |command| Err(command.exec()));
        on_pipe.install(libc::SIGPIPE)?;
        outcome
    }
}
