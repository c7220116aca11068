//! Kubewarden's side of a call to the policy, whatever runs the module.

mod offline;
mod policy;
pub mod query;
pub mod request;

pub use offline::OfflineCluster;
pub use policy::{Answer, Linked, Policy, SharedHost};
