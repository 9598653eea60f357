//! A terminal's size and its way of taking input.

use std::io;

use rustix::termios::{
    self, InputModes, LocalModes, OptionalActions, OutputModes, QueueSelector, SpecialCodeIndex, Termios, Winsize,
};

use crate::Descriptor;
use crate::System;

#[derive(Clone)]
pub struct Settings(Termios);

/// Rows and columns.
pub fn size(terminal: &Descriptor) -> io::Result<[u16; 2]> {
    Ok(termios::tcgetwinsize(terminal.fd()?).map(|size| [size.ws_row, size.ws_col])?)
}

/// Sets rows and columns, and then the width and the height in pixels.
pub fn set_size(system: &System, terminal: &Descriptor, size: [u16; 4]) -> io::Result<()> {
    system.require_grant()?;
    let [ws_row, ws_col, ws_xpixel, ws_ypixel] = size;
    Ok(termios::tcsetwinsize(terminal.fd()?, Winsize { ws_row, ws_col, ws_xpixel, ws_ypixel })?)
}

/// Drops what has been typed and not read, what has been written and not shown, or both.
pub fn discard(system: &System, terminal: &Descriptor, input: bool, output: bool) -> io::Result<()> {
    system.require_grant()?;
    let queues = match (input, output) {
        (true, true) => QueueSelector::IOFlush,
        (true, false) => QueueSelector::IFlush,
        (false, _) => QueueSelector::OFlush,
    };
    Ok(termios::tcflush(terminal.fd()?, queues)?)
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

    /// Has each key arrive as it is typed. Those such as Ctrl-C still send their signals if `keeps_signals`,
    /// and a newline that is written then still returns to the first column.
    pub fn make_raw(&mut self, keeps_signals: bool) {
        self.0.make_raw();
        if keeps_signals {
            self.0.input_modes |= InputModes::BRKINT;
            self.0.local_modes |= LocalModes::ISIG;
            self.0.output_modes |= OutputModes::OPOST;
        }
    }

    /// Has a raw read wait for `least` bytes, or for `tenths` of a second.
    pub fn set_patience(&mut self, least: u8, tenths: u8) {
        self.0.special_codes[SpecialCodeIndex::VMIN] = least;
        self.0.special_codes[SpecialCodeIndex::VTIME] = tenths;
    }

    /// Has input arrive by lines, which can be edited and are echoed.
    pub fn make_cooked(&mut self) {
        self.0.input_modes |= InputModes::BRKINT | InputModes::ICRNL | InputModes::IXON;
        self.0.output_modes |= OutputModes::OPOST;
        self.0.local_modes |= LocalModes::ECHO | LocalModes::ECHOE | LocalModes::ECHOK | LocalModes::ECHONL;
        self.0.local_modes |= LocalModes::ICANON | LocalModes::ISIG | LocalModes::IEXTEN;
    }
}
