//! The small libraries that deal with the system: its accounts, terminals, descriptors, clocks and random bytes.

#![forbid(unsafe_code)]

mod console;
mod etc;
mod fcntl;
mod timeout;

use inlay_corelib::library::prelude::*;

pub static LIBRARY: Library = Library {
    symbols: &["intr", "machine", "min", "nodename", "release", "sysname", "time", "version"],
    features: &[
        feature!("English"),
        feature!("benchmark"),
        feature!("etc").defining(&[Definition::module("Etc", &[etc::METHODS])]).with_setup(etc::define_numbers),
        Feature::new("fcntl").with_setup(fcntl::define),
        feature!("io/console").defining(&[Definition::class("IO", &[console::METHODS])]),
        feature!("io/console/size"),
        feature!("io/nonblock"),
        feature!("rbconfig/sizeof"),
        feature!("securerandom"),
        feature!("timeout").defining(&[Definition::module("Timeout::Alarm", &[timeout::METHODS])]),
    ],
};
