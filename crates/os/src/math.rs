//! The C library's special functions. Ruby calls the same, so the last digits agree with it.

use std::ffi::c_int;

// SAFETY: each has this signature in C, and is defined for every number.
unsafe extern "C" {
    pub safe fn acosh(x: f64) -> f64;
    pub safe fn asinh(x: f64) -> f64;
    pub safe fn atanh(x: f64) -> f64;
    pub safe fn erf(x: f64) -> f64;
    pub safe fn erfc(x: f64) -> f64;
    pub safe fn tgamma(x: f64) -> f64;
    // Rust's own `cbrt` would take the plain name.
    #[cfg_attr(target_env = "gnu", link_name = "cbrtf64")]
    safe fn cbrt(x: f64) -> f64;
    safe fn lgamma_r(x: f64, sign: &mut c_int) -> f64;
}

/// glibc's may be a digit out even for a cube, which one step of Newton's method mends.
pub fn cube_root(x: f64) -> f64 {
    let root = cbrt(x);
    if cfg!(target_env = "gnu") && root.is_normal() { (2.0 * root + x / root / root) / 3.0 } else { root }
}

/// The logarithm of the gamma function's magnitude, and its sign.
pub fn log_gamma(x: f64) -> (f64, i32) {
    let mut sign = 1;
    (lgamma_r(x, &mut sign), sign)
}
