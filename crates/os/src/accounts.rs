//! Users and groups, from wherever the system keeps them.

use std::io;
use std::sync::Mutex;

pub use nix::unistd::{Group, User};

use crate::{Right, System, lock};

/// The C library has one cursor into each list for the whole process.
static CURSORS: Mutex<()> = Mutex::new(());

/// What a user or a group is looked up by.
#[derive(Clone, Copy)]
pub enum Account<'a> {
    Named(&'a str),
    Numbered(u32),
}

impl System {
    fn may_read(&self, file: &[u8]) -> io::Result<()> {
        self.grants.borrow().place(file, &[Right::Read]).map(drop)
    }

    pub fn user(&self, account: Account<'_>) -> io::Result<Option<User>> {
        self.may_read(b"/etc/passwd")?;
        Ok(match account {
            Account::Named(name) => User::from_name(name)?,
            Account::Numbered(id) => User::from_uid(id.into())?,
        })
    }

    pub fn group(&self, account: Account<'_>) -> io::Result<Option<Group>> {
        self.may_read(b"/etc/group")?;
        Ok(match account {
            Account::Named(name) => Group::from_name(name)?,
            Account::Numbered(id) => Group::from_gid(id.into())?,
        })
    }

    pub fn all_users(&self) -> io::Result<Vec<User>> {
        self.may_read(b"/etc/passwd")?;
        let _cursors = lock(&CURSORS);
        // SAFETY: under the lock, each entry is null or valid until the next call, and is copied before that.
        unsafe {
            libc::setpwent();
            let users = std::iter::from_fn(|| libc::getpwent().as_ref().map(User::from)).collect();
            libc::endpwent();
            Ok(users)
        }
    }

    pub fn all_groups(&self) -> io::Result<Vec<Group>> {
        self.may_read(b"/etc/group")?;
        let _cursors = lock(&CURSORS);
        // SAFETY: as for the users.
        unsafe {
            libc::setgrent();
            let groups = std::iter::from_fn(|| libc::getgrent().as_ref().map(Group::from)).collect();
            libc::endgrent();
            Ok(groups)
        }
    }
}
