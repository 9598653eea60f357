//! The small libraries that deal with the system: its accounts, terminals, descriptors, clocks and random bytes.

#![forbid(unsafe_code)]

mod console;
mod etc;
mod fcntl;
mod timeout;

use inlay_corelib::library::prelude::*;

pub static LIBRARY: Library = Library {
    symbols: &["intr", "machine", "nodename", "release", "sysname", "version"],
    features: &[
        feature!("English"),
        feature!("benchmark"),
        feature!("etc").defining(&[Definition::module("Etc", &[etc::METHODS])]),
        Feature::new("fcntl").with_setup(fcntl::define),
        feature!("io/console").defining(&[Definition::class("IO", &[console::METHODS])]),
        feature!("io/console/size"),
        feature!("io/nonblock"),
        feature!("securerandom"),
        feature!("timeout").defining(&[Definition::module("Timeout::Alarm", &[timeout::METHODS])]),
    ],
};
