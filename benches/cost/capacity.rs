//! The capacity check against the number of nodes and of replicas.

use std::time::Duration;

use anyhow::{Result, ensure};
use pod_placement_e2e::samples::{self, Sample};
use pod_placement_e2e::{Meter, Module, in_repository};
use pod_placement_harness::Policy;

use crate::{fuel, mebibytes, medians};

pub fn report() -> Result<()> {
    let meter = Meter::load(&in_repository("policy.wasm"))?;
    println!("\n| Nodes | Node list | Replicas | Time | Fuel | Memory |\n|{}", " ---: |".repeat(6));
    for (nodes, replicas) in [(500, 1_000), (5_000, 10_000), (5_000, 2_000_000_000), (50_000, 100_000)] {
        let (host, Sample { request, settings, .. }) = (samples::cluster(nodes), samples::shortage(replicas));
        ensure!(meter.admit(&request, &settings, &host)?.warnings[0].contains("would stay Pending"));
        let list = host
            .call("list_resources_all", br#"{"api_version": "v1", "kind": "Node"}"#)
            .map_err(anyhow::Error::msg)?
            .len();
        let [time] = medians(Duration::from_secs(1), |_| Module::built().admit(&request, &settings, &host).map(drop))?;
        let cost = meter.last();
        println!(
            "| {nodes} | {} | {replicas} | {time:.1?} | {} | {} |",
            mebibytes(list),
            fuel(cost.fuel),
            mebibytes(cost.memory)
        );
    }
    Ok(())
}
