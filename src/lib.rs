//! The pod-placement policy as Kubewarden runs it: bytes in, and bytes out.
//!
//! This crate reads the admission request, asks `pod-placement-core` for a decision, and splices its
//! edits into the raw JSON. A native caller of [`validate`] gets the same answers as the module.

mod admission;
mod entry;
pub mod host;
mod text;

pub use admission::{Messages, OVERRIDES_ANNOTATION, edited};
pub use entry::{read_settings, validate, validate_settings};

#[cfg(target_arch = "wasm32")]
mod wapc {
    use wapc_guest::register_function;

    struct Kubewarden;

    impl crate::host::Host for Kubewarden {
        fn call(&self, operation: &str, query: &[u8]) -> Result<Vec<u8>, String> {
            wapc_guest::host_call("kubewarden", "kubernetes", operation, query).map_err(|error| error.to_string())
        }
    }

    #[expect(unsafe_code, reason = "waPC finds this function by its name")]
    #[unsafe(no_mangle)]
    extern "C" fn wapc_init() {
        register_function("validate", |payload| Ok(crate::validate(payload, &Kubewarden)));
        register_function("validate_settings", |payload| Ok(crate::validate_settings(payload)));
        register_function("protocol_version", kubewarden_policy_sdk::protocol_version_guest);
    }
}
