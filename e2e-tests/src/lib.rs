//! Runs `policy.wasm` as Kubewarden does: under wasmtime and waPC, in a new instance for each call.

mod module;

pub use module::Module;

use std::path::{Path, PathBuf};

/// A path from the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A count from the environment, for longer runs than CI's.
///
/// # Panics
/// If the variable is set to anything but a number.
pub fn count_from(variable: &str, default: u64) -> u64 {
    std::env::var(variable)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{variable} must be a number")))
}
