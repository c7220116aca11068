//! A Kubewarden policy that decides where pods may run.
//!
//! Data flows one way: bytes, a typed view, the effective settings, edits and findings, bytes.
//! [`validate`] and [`validate_settings`] take and return Kubewarden's JSON, so a native caller
//! gets the same answers as the WebAssembly module.

mod admission;
mod capacity;
mod cluster;
mod evaluate;
mod findings;
mod json;
mod kubernetes;
mod message;
mod placement;
mod settings;

pub use admission::OVERRIDES_ANNOTATION;
pub use cluster::Host;
pub use evaluate::{UNREADABLE_OBJECT, validate, validate_settings};
pub use kubernetes::{JobOptions, Kind, Replica};
#[cfg(feature = "schema")]
pub use settings::schema;

#[cfg(target_arch = "wasm32")]
mod wapc {
    use wapc_guest::register_function;

    #[expect(unsafe_code, reason = "waPC finds this function by its name")]
    #[unsafe(no_mangle)]
    extern "C" fn wapc_init() {
        register_function("validate", |payload| Ok(crate::validate(payload, &crate::cluster::Kubewarden)));
        register_function("validate_settings", |payload| Ok(crate::validate_settings(payload)));
        register_function("protocol_version", kubewarden_policy_sdk::protocol_version_guest);
    }
}
