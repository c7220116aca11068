//! `make bench`: what the policy costs, through each interface. It prints the tables of docs/performance.md.

mod capacity;
mod preview;
mod requests;
mod served;

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use pod_placement_e2e::{PolicyServer, in_repository};

fn main() -> Result<()> {
    let baselines = in_repository(&std::env::var("BASELINES").context("run `make bench`")?);
    let modules = [
        ("This policy", in_repository("policy.wasm")),
        ("Echo", baselines.join("echo.wasm")),
        ("SDK", baselines.join("sdk.wasm")),
    ];
    requests::report(&modules)?;
    match PolicyServer::program() {
        Some(program) => served::report(&program, &modules)?,
        None => println!("\nSKIPPED: the times through policy-server need POLICY_SERVER=PATH"),
    }
    capacity::report()?;
    preview::report()
}

/// The median time of each contender. They take turns, so that a busy moment slows them all alike.
fn medians<const COUNT: usize>(
    budget: Duration,
    mut run: impl FnMut(usize) -> Result<()>,
) -> Result<[Duration; COUNT]> {
    let mut times = [const { Vec::new() }; COUNT];
    let start = Instant::now();
    while times[0].len() < 11 || start.elapsed() < budget {
        for (contender, times) in times.iter_mut().enumerate() {
            let before = Instant::now();
            run(contender)?;
            times.push(before.elapsed());
        }
    }
    Ok(times.map(|mut times| {
        times.sort();
        times[times.len() / 2]
    }))
}

fn mebibytes(bytes: usize) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}

fn fuel(units: u64) -> String {
    match units as f64 {
        units @ ..1e6 => format!("{:.0}k", units / 1e3),
        units @ ..1e8 => format!("{:.2}M", units / 1e6),
        units => format!("{:.0}M", units / 1e6),
    }
}
