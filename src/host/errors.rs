//! Kubewarden's errors, which come as text and can run to a whole backtrace.

use pod_placement_core::cluster::Unavailable;
use pod_placement_core::message::{Quoted, plural};

/// Names what is missing.
pub fn explain(kind: &str, error: &str) -> Unavailable {
    let first_line = error.lines().next().unwrap_or_default();
    Unavailable::Unreadable(if first_line.contains(&format!("/{kind} named ")) {
        return Unavailable::NotFound;
    } else if error.contains("host capability") {
        "the policy server does not grant this policy the kubernetes host capabilities".to_owned()
    } else if error.contains("has not been granted access") {
        format!("add {kind} to the policy's contextAwareResources")
    } else if error.contains("Forbidden") || error.contains("forbidden") {
        format!("RBAC must let the policy server's service account get, list and watch {}", plural(kind))
    } else {
        let cause = first_line.trim_start_matches("Host error: ").trim_start_matches("Callback evaluation failure: ");
        format!("the host said {}", Quoted(cause))
    })
}
