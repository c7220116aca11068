//! `make bench`: what the policy costs, through each interface. It prints the tables of docs/performance.md.

mod admission;
mod capacity;
mod preview;
mod report;
mod requests;
mod served;

use std::io::{self, Write};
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
    let served = || match PolicyServer::program() {
        Some(program) => served::report(&program, &modules),
        None => Ok(writeln!(io::stdout(), "\nSKIPPED: the times through policy-server need POLICY_SERVER=PATH")?),
    };
    let parts: [(&str, &dyn Fn() -> Result<()>); 6] = [
        // First, because Linux counts this process's peak memory so far as each child's.
        ("report", &report::report),
        ("requests", &|| requests::report(&modules)),
        ("served", &served),
        ("capacity", &capacity::report),
        ("admission", &admission::report),
        ("preview", &preview::report),
    ];
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let mut wanted = parts.into_iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|each| each == name));
    wanted.try_for_each(|(_, report)| report())
}

/// The median time of each contender. They take turns in random order, so that a busy moment or a busy
/// thread slows them all alike.
fn medians<const COUNT: usize>(
    budget: Duration,
    mut run: impl FnMut(usize) -> Result<()>,
) -> Result<[Duration; COUNT]> {
    let mut times = [const { Vec::new() }; COUNT];
    let (start, mut random) = (Instant::now(), fastrand::Rng::with_seed(1));
    while times[0].len() < 11 || start.elapsed() < budget {
        let mut order: [usize; COUNT] = std::array::from_fn(|contender| contender);
        random.shuffle(&mut order);
        for contender in order {
            let before = Instant::now();
            run(contender)?;
            times[contender].push(before.elapsed());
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
