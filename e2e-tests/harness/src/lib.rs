//! Kubewarden's side of a call to the policy, whatever runs the module.

mod exchange;
pub mod request;

pub use exchange::Exchange;
pub use pod_placement_cli::kubewarden::{Answer, Linked, OfflineCluster, Policy, SharedHost, query};
