//! Shows what the pod-placement policy does to manifests, without a cluster.
//!
//! The `pod-placement` command runs the policy's library. The demo and the tests run the
//! WebAssembly module through the same [`Policy`] trait.

mod diff;
pub mod input;
mod offline;
mod outcome;
mod policy;
mod preview;
mod print;
pub mod request;
pub mod settings;

pub use offline::OfflineCluster;
pub use policy::{Answer, Linked, Policy, SharedHost};
pub use preview::{Options, Report, preview};
pub use print::{Format, print};

use anyhow::Result;
use rayon::prelude::*;

/// Maps on every core. The error is the first in order, so that it is the same on each run.
fn in_parallel<'a, T: Sync, U: Send>(items: &'a [T], map: impl Fn(&'a T) -> Result<U> + Send + Sync) -> Result<Vec<U>> {
    items.par_iter().map(map).collect::<Vec<_>>().into_iter().collect()
}
