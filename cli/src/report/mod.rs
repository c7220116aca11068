//! What a lost zone or node would take down.

use anyhow::{Result, bail};

use crate::Output;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> Result<Output> {
    bail!("unfinished")
}
