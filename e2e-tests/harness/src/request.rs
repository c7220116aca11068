//! Builds the AdmissionRequests that the API server would send.

pub use pod_placement_cli::kubewarden::request::{bind, create, scale, update};
pub use pod_placement_cli::request::{template_of, text};
use serde_json::Value;

/// The first pod of a workload, or a copy of a Pod, as it reaches admission.
///
/// # Panics
/// If the object cannot be read.
pub fn first_pod(object: &Value) -> Value {
    pod_placement_cli::request::first_pod(object).expect("a readable object")
}
