//! The `pod-placement` command: what the policy does to manifests and to clusters.

mod diff;
#[cfg(feature = "command")]
pub mod explain;
pub mod input;
mod judge;
#[cfg(feature = "command")]
pub mod live;
#[cfg(feature = "command")]
pub mod manifests;
mod outcome;
mod preview;
mod print;
#[cfg(feature = "command")]
pub mod report;
pub mod request;
pub mod settings;

pub use judge::{Judge, Native, Question, Verdict};
pub use preview::{Options, Report, preview, preview_with};
pub use print::{Format, print};

use anyhow::Result;
use rayon::prelude::*;

/// What a command prints, and the status that it exits with.
pub struct Output {
    pub text: String,
    pub code: u8,
}

/// Maps on every core. The error is the first in order, so that it is the same on each run.
fn in_parallel<'a, T: Sync, U: Send>(items: &'a [T], map: impl Fn(&'a T) -> Result<U> + Send + Sync) -> Result<Vec<U>> {
    items.par_iter().map(map).collect::<Vec<_>>().into_iter().collect()
}
