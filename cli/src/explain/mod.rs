//! Why a pod has its rules, and why it is Pending.

use anyhow::{Result, bail};

use crate::Output;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> Result<Output> {
    bail!("unfinished")
}
