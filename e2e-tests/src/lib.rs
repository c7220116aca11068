//! Runs `policy.wasm` as Kubewarden does: under wasmtime and waPC, in a new instance for each call.

mod module;
mod repository;

pub use module::Module;
pub use repository::{corpus, in_repository, yaml_documents, yaml_file};

/// A count from the environment, for longer runs than CI's.
///
/// # Panics
/// If the variable is set to anything but a number.
pub fn count_from(variable: &str, default: u64) -> u64 {
    std::env::var(variable)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{variable} must be a number")))
}
