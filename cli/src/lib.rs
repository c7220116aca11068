//! The `pod-placement` command: what the policy does to manifests and to clusters.

#[cfg(feature = "command")]
pub mod cases;
pub mod check;
mod diff;
#[cfg(feature = "command")]
pub mod explain;
pub mod input;
mod judge;
pub mod kubewarden;
#[cfg(feature = "command")]
pub mod live;
#[cfg(feature = "command")]
pub mod manifests;
pub mod preview;
#[cfg(feature = "command")]
pub mod report;
pub mod request;
pub mod settings;
mod style;

pub use judge::{Judge, Native, Question, Verdict};
pub use preview::{Format, Options, Report, preview, preview_with, print};

use anyhow::Result;
use rayon::prelude::*;

/// The status that a command exits with when what it checks is at fault.
pub const FAILED: u8 = 1;
pub const BAD_INPUT: u8 = 2;

/// What a command prints, and the status that it exits with.
pub struct Output {
    pub text: String,
    pub code: u8,
}

/// The least that makes a command fail.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
}

/// Maps on every core. The error is the first in order, so that it is the same on each run.
fn in_parallel<'a, T: Sync, U: Send>(items: &'a [T], map: impl Fn(&'a T) -> Result<U> + Send + Sync) -> Result<Vec<U>> {
    items.par_iter().map(map).collect::<Vec<_>>().into_iter().collect()
}
