//! The process's title, which `ps` reads from where the system put its arguments and, after them, its environment.

use std::{env, fs, io, ptr};

use crate::System;

/// The number in `/proc/self/stat` of the field that says where the arguments start. Their end comes next, and then
/// the same two for the environment.
const FIRST_FIELD: usize = 48;

/// Where the title may be written.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    start: usize,
    end: usize,
    /// The end once the environment has been moved away.
    furthest_end: usize,
}

impl Room {
    fn find() -> Option<Room> {
        let status = fs::read("/proc/self/stat").ok()?;
        // The second field is a name in parentheses, which may hold anything.
        let fields = str::from_utf8(status.rsplit(|&byte| byte == b')').next()?).ok()?.split_whitespace();
        let mut addresses = fields.skip(FIRST_FIELD - 3).map(|field| field.parse::<usize>().ok());
        let [start, end, next_start, next_end] = std::array::from_fn(|_| addresses.next().flatten());
        let (start, end) = (start?, end?);
        let furthest_end = if next_start? == end { next_end?.max(end) } else { end };
        (0 < start && start < end).then_some(Room { start, end, furthest_end })
    }
}

impl System {
    /// Sets as much of the title as there is room for. Any VM but the command's leaves it alone.
    pub fn set_title(&self, title: &[u8]) {
        if !self.owns_process() {
            return;
        }
        let Some(mut room) = self.title.get().or_else(Room::find) else { return };
        if title.len() >= room.end - room.start && room.end < room.furthest_end && self.move_environment().is_ok() {
            room.end = room.furthest_end;
        }
        self.title.set(Some(room));
        let size = room.end - room.start;
        let start = ptr::with_exposed_provenance_mut::<u8>(room.start);
        // SAFETY: the system has said that this is the process's own memory, and the command has copied its arguments
        // and the environment out of it. The last byte stays zero, so a pointer that the C library has kept into it
        // still leads to a text.
        unsafe {
            start.write_bytes(0, size);
            start.copy_from_nonoverlapping(title.as_ptr(), title.len().min(size - 1));
        }
    }

    /// Has the C library keep each variable in memory of its own.
    fn move_environment(&self) -> io::Result<()> {
        if self.is_looking_up() {
            return Err(io::ErrorKind::ResourceBusy.into());
        }
        // The VM's own copy must be made while every entry can still be read.
        self.with_environment(|_| ());
        for (name, value) in env::vars_os().filter(|(name, _)| !name.as_encoded_bytes().contains(&b'=')) {
            // SAFETY: the threads that look up names have been joined, and the profiler's reads no variable.
            unsafe { env::set_var(name, value) };
        }
        Ok(())
    }
}
