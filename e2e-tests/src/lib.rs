//! Runs `policy.wasm` as Kubewarden does: under wasmtime and waPC, in a new instance for each call.

mod meter;
mod module;
mod policy_server;
mod process;
mod repository;
pub mod samples;

pub use meter::{Cost, Meter};
pub use module::Module;
pub use policy_server::PolicyServer;
pub use process::{Process, free_ports};
pub use repository::{corpus, in_repository, yaml_documents, yaml_file};

use serde_json::Value;

/// The object with a JSON merge patch applied.
pub fn merged(mut object: Value, patch: Value) -> Value {
    json_patch::merge(&mut object, &patch);
    object
}

/// A count from the environment, for longer runs than CI's.
///
/// # Panics
/// If the variable is set to anything but a number.
pub fn count_from(variable: &str, default: u64) -> u64 {
    std::env::var(variable)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{variable} must be a number")))
}
