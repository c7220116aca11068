//! Fails on a regression in size, fuel or memory. None of them depends on the machine.

use std::collections::BTreeMap;

use anyhow::Result;
use pod_placement_e2e::samples::{self, SIZES, Sample};
use pod_placement_e2e::{Meter, in_repository};
use pod_placement_harness::Policy;

/// Enough for the build's own paths, which end up in the module.
const SLACK_PERCENT: u64 = 2;

fn measure() -> Result<BTreeMap<String, u64>> {
    let path = in_repository("policy.wasm");
    let (meter, host) = (Meter::load(&path)?, samples::cluster(5_000));
    let mut figures = BTreeMap::from([("bytes".to_owned(), std::fs::metadata(path)?.len())]);
    let sized = SIZES[..3]
        .iter()
        .flat_map(|&(size, bytes)| samples::requests(bytes).into_iter().map(move |sample| (size, sample)));
    for (size, Sample { name, request, settings }) in sized.chain([("5,000 nodes", samples::shortage(10_000))]) {
        meter.admit(&request, &settings, &host)?;
        figures.insert(format!("fuel: {name}, {size}"), meter.last().fuel);
        figures.insert(format!("memory: {name}, {size}"), meter.last().memory as u64);
    }
    Ok(figures)
}

#[test]
fn costs_no_more_than_recorded_or_promised() -> Result<()> {
    let (figures, record) = (measure()?, in_repository("e2e-tests/cost.json"));
    assert!(figures["bytes"] <= 1_000_000);
    assert!(figures["memory: Pod, mutated, 225 KB"] <= 2 << 20);
    assert!(figures["memory: capacity, 5,000 nodes"] <= 64 << 20);
    for name in ["fuel: Pod, 200 overrides, 4 KB", "fuel: Pod, 200 overrides by label, 4 KB"] {
        assert!(figures[name] <= 4_000_000, "{figures:#?}");
    }

    let figures: BTreeMap<_, _> = figures.into_iter().filter(|(name, _)| !name.starts_with("memory")).collect();
    if std::env::var_os("ACCEPT_COST").is_some() {
        std::fs::write(&record, serde_json::to_string_pretty(&figures)? + "\n")?;
    }
    let recorded: BTreeMap<String, u64> = serde_json::from_slice(&std::fs::read(record)?)?;
    for (name, figure) in figures {
        let most = recorded[&name] * (100 + SLACK_PERCENT) / 100;
        assert!(
            figure <= most,
            "{name} rose from {} to {figure}; if that is meant, run `make accept-cost`",
            recorded[&name]
        );
    }
    Ok(())
}
