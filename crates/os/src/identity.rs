//! Which user and groups the process runs as.

use std::ffi::CString;
use std::io;

use nix::unistd::{self, Gid, Uid};

use crate::System;

/// Which of a process's two identities.
#[derive(Clone, Copy)]
pub enum Role {
    User,
    Group,
}

impl System {
    /// The real, the effective and the saved id.
    pub fn ids(&self, role: Role) -> io::Result<[u32; 3]> {
        self.may_know_identity()?;
        Ok(match role {
            Role::User => unistd::getresuid().map(|ids| [ids.real, ids.effective, ids.saved].map(Uid::as_raw))?,
            Role::Group => unistd::getresgid().map(|ids| [ids.real, ids.effective, ids.saved].map(Gid::as_raw))?,
        })
    }

    /// The real and the effective user, and then the same for the group.
    pub fn identity(&self) -> io::Result<[u32; 4]> {
        let ([real_user, user, _], [real_group, group, _]) = (self.ids(Role::User)?, self.ids(Role::Group)?);
        Ok([real_user, user, real_group, group])
    }

    /// Sets what [`Self::ids`] gives. `u32::MAX` leaves an id as it is.
    pub fn set_ids(&self, role: Role, [real, effective, saved]: [u32; 3]) -> io::Result<()> {
        self.require_process()?;
        Ok(match role {
            Role::User => unistd::setresuid(real.into(), effective.into(), saved.into()),
            Role::Group => unistd::setresgid(real.into(), effective.into(), saved.into()),
        }?)
    }

    pub fn groups(&self) -> io::Result<Vec<u32>> {
        self.may_know_identity()?;
        Ok(rustix::process::getgroups()?.into_iter().map(|group| group.as_raw()).collect())
    }

    pub fn set_groups(&self, groups: &[u32]) -> io::Result<()> {
        self.require_process()?;
        Ok(unistd::setgroups(&groups.iter().map(|&group| group.into()).collect::<Vec<Gid>>())?)
    }

    /// Gives the process the groups that `user` is a member of, and `group`.
    pub fn take_groups_of(&self, user: &[u8], group: u32) -> io::Result<()> {
        self.require_process()?;
        Ok(unistd::initgroups(&CString::new(user).map_err(|_| nix::Error::EINVAL)?, group.into())?)
    }

    fn may_know_identity(&self) -> io::Result<()> {
        self.check(|grants| grants.environment || grants.processes || !grants.folders.is_empty())
    }
}
