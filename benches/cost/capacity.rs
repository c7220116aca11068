//! What grows with the cluster: the capacity check, in the module and in the preview, and a Binding.

use std::process::{Command, Output};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pod_placement_e2e::samples::{self, Sample};
use pod_placement_e2e::{Meter, Module, in_repository, merged};
use pod_placement_harness::{Answer, Policy, SharedHost};
use serde_json::{Value, json};

use crate::{fuel, mebibytes, medians};

pub fn report() -> Result<()> {
    let meter = Meter::load(&in_repository("policy.wasm"))?;
    shortages(&meter)?;
    bindings(&meter)?;
    previews()
}

fn shortages(meter: &Meter) -> Result<()> {
    println!("\n| Nodes | Pods | Replicas | Time | Fuel | Memory |\n|{}", " ---: |".repeat(6));
    for (nodes, pods, replicas) in [(500, 100, 400), (5_000, 1_000, 3_300), (5_000, 1_000, 2_000_000_000)] {
        let host = samples::cluster_with(nodes, (0..pods).map(|index| samples::running_pod("db", index)).collect());
        let (cost, answer) = cost_of(meter, &samples::shortage(replicas), &host)?;
        // Otherwise the row would time something less.
        ensure!(answer.warnings.iter().any(|it| it.contains("would stay Pending")), "{answer:?}");
        println!("| {nodes} | {pods} | {replicas} | {cost} |");
    }
    Ok(())
}

fn bindings(meter: &Meter) -> Result<()> {
    println!("\n| Siblings at a Binding | Time | Fuel | Memory |\n|{}", " ---: |".repeat(4));
    for siblings in [10, 100, 1_000, 5_000] {
        let (sample, host) = samples::binding(siblings);
        let (cost, answer) = cost_of(meter, &sample, &host)?;
        ensure!(!answer.patch.is_empty(), "the pod got no rank");
        println!("| {siblings} | {cost} |");
    }
    Ok(())
}

/// The last three cells of a row.
fn cost_of(meter: &Meter, Sample { request, settings, .. }: &Sample, host: &SharedHost) -> Result<(String, Answer)> {
    let answer = meter.admit(request, settings, host)?;
    let [time] = medians(Duration::from_secs(1), |_| Module::built().admit(request, settings, host).map(drop))?;
    let cost = meter.last();
    Ok((format!("{time:.1?} | {} | {}", fuel(cost.fuel), mebibytes(cost.memory)), answer))
}

fn previews() -> Result<()> {
    println!("\n| Preview of 6,000 workloads on 2,000 nodes | Time |\n| --- | ---: |");
    let deployment = merged(samples::deployment(&samples::pod(0), 3), json!({"metadata": {"managedFields": null}}));
    let named = |index| merged(deployment.clone(), json!({"metadata": {"name": format!("web-{index}")}}));
    let items: Value = (0..2_000).map(samples::node).chain((0..6_000).map(named)).collect();
    let folder = tempfile::TempDir::new()?;
    std::fs::write(
        folder.path().join("input.json"),
        json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string(),
    )?;
    for (name, settings) in [
        ("`highAvailability`", json!({"capacity": "Warn", "highAvailability": true})),
        ("Hard zone spread and required anti-affinity", samples::shortage(3).settings),
    ] {
        std::fs::write(folder.path().join("settings.json"), settings.to_string())?;
        let mut command = Command::new(in_repository(&std::env::var("COMMAND").context("run `make bench`")?));
        command.current_dir(folder.path()).args(["preview", "--settings", "settings.json", "input.json"]);
        let [time] = medians(Duration::ZERO, |_| {
            let Output { status, stderr, .. } = command.output()?;
            ensure!(status.success(), "{}", String::from_utf8_lossy(&stderr));
            Ok(())
        })?;
        println!("| {name} | {time:.1?} |");
    }
    Ok(())
}
