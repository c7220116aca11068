//! `report` and `explain`, judged by a real scheduler.

mod access;
mod agreement;
mod mends;

use std::path::Path;

use anyhow::Result;
use clap::Parser;
use pod_placement_cli::Output;
use serde_json::Value;

/// Runs a command on a thread of its own, since it starts a runtime. It gives the JSON and the exit status.
async fn run<A: Parser + Send + 'static>(command: fn(&A) -> Result<Output>, words: &[&str]) -> Result<(Value, u8)> {
    let arguments = A::try_parse_from(["pod-placement", "--output=json"].iter().chain(words))?;
    let Output { text, code } = tokio::task::spawn_blocking(move || command(&arguments)).await??;
    Ok((serde_json::from_str(&text)?, code))
}

async fn report(kubeconfig: &Path, words: &[&str]) -> Result<(Value, u8)> {
    run(pod_placement_cli::report::run, &[&["--kubeconfig", &kubeconfig.to_string_lossy()], words].concat()).await
}
