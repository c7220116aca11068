//! Shows what the pod-placement policy does to manifests, without a cluster.
//!
//! The `pod-placement` command runs the policy's library. The demo and the tests run the
//! WebAssembly module through the same [`Policy`] trait.

mod diff;
pub mod input;
mod offline;
mod policy;
mod preview;
mod print;
pub mod request;
pub mod settings;

pub use offline::OfflineCluster;
pub use policy::{Answer, Linked, Policy, SharedHost};
pub use preview::{Options, Report, preview};
pub use print::{Format, print};
