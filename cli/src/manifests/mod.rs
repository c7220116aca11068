//! The policies and RBAC that some settings need.

use anyhow::{Result, bail};

use crate::Output;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> Result<Output> {
    bail!("unfinished")
}
