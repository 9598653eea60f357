//! A terminal's size and its way of taking input.

use std::io;

use rustix::termios::{self, LocalModes, OptionalActions, Termios};

use crate::Descriptor;
use crate::System;

#[derive(Clone)]
pub struct Settings(Termios);

/// Rows and columns.
pub fn size(terminal: &Descriptor) -> io::Result<[u16; 2]> {
    Ok(termios::tcgetwinsize(terminal.fd()?).map(|size| [size.ws_row, size.ws_col])?)
}

impl Settings {
    pub fn of(terminal: &Descriptor) -> io::Result<Settings> {
        Ok(Settings(termios::tcgetattr(terminal.fd()?)?))
    }

    pub fn apply(&self, system: &System, terminal: &Descriptor) -> io::Result<()> {
        system.require_grant()?;
        Ok(termios::tcsetattr(terminal.fd()?, OptionalActions::Now, &self.0)?)
    }

    pub fn echoes(&self) -> bool {
        self.0.local_modes.contains(LocalModes::ECHO)
    }

    pub fn set_echoes(&mut self, echoes: bool) {
        self.0.local_modes.set(LocalModes::ECHO, echoes);
    }

    /// Has each key arrive as it is typed. Those such as Ctrl-C still send their signals if `keeps_signals`.
    pub fn make_raw(&mut self, keeps_signals: bool) {
        self.0.make_raw();
        self.0.local_modes.set(LocalModes::ISIG, keeps_signals);
    }
}
