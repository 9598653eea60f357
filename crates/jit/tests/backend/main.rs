//! Runs compiled code, so it is only for the target that has a back end.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod builder;
mod evaluate;
mod generate;
mod programs;
mod random;
mod samples;
mod shapes;
mod space;
mod world;
