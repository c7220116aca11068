//! The `preview` command, from start to exit.

use std::process::{Command, Output};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pod_placement_e2e::{in_repository, merged, samples};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::{mebibytes, medians};

const NODES: usize = 2_000;
const WORKLOADS_ON_NODES: usize = 6_000;

pub fn report() -> Result<()> {
    by_form_of_input()?;
    with_nodes()
}

fn by_form_of_input() -> Result<()> {
    println!("\n| Workloads | Input | Size | Time |\n| ---: | --- | ---: | ---: |");
    let settings = std::fs::read_to_string(in_repository("examples/demo.yaml"))?;
    for count in [100, 10_000] {
        let items = deployments(count);
        for (form, text) in [
            ("YAML documents", serde_saphyr::to_string_multiple(&items)?),
            ("One YAML list", serde_saphyr::to_string(&list(&items))?),
            ("One JSON list", format!("{:#}", list(&items))),
        ] {
            let time = time(&settings, &text, &format!("0 refused, 0 with warnings, {count} changed"))?;
            println!("| {count} | {form} | {} | {time:.1?} |", mebibytes(text.len()));
        }
    }
    Ok(())
}

fn with_nodes() -> Result<()> {
    println!("\n| Nodes | Workloads | Settings, with `capacity: Warn` | Time |\n| ---: | ---: | --- | ---: |");
    let objects: Vec<_> = (0..NODES).map(samples::node).chain(deployments(WORKLOADS_ON_NODES)).collect();
    let (text, all_fit) =
        (list(&objects).to_string(), format!("workloads: 0 refused, 0 with warnings, {WORKLOADS_ON_NODES} changed"));
    for (name, settings, summary) in [
        ("`highAvailability: Light`", "highAvailability: Light", &all_fit),
        ("Hard spread over zones", "spread: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]", &all_fit),
        ("A mistyped pool", "nodes: {require: {pool: genral}}", &format!("{WORKLOADS_ON_NODES} with no node")),
    ] {
        let time = time(&format!("capacity: Warn\n{settings}"), &text, summary)?;
        println!("| {NODES} | {WORKLOADS_ON_NODES} | {name} | {time:.1?} |");
    }
    Ok(())
}

/// Each has labels of its own.
fn deployments(count: usize) -> Vec<Value> {
    let deployment = samples::deployment(&samples::pod(0), 3);
    let named = |index| {
        let name = format!("web-{index}");
        let spec =
            json!({"selector": {"matchLabels": {"app": name}}, "template": {"metadata": {"labels": {"app": name}}}});
        merged(deployment.clone(), json!({"metadata": {"name": name, "managedFields": null}, "spec": spec}))
    };
    (0..count).map(named).collect()
}

fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "kind": "List", "items": items})
}

/// The last line of the output must hold `summary`.
fn time(settings: &str, manifests: &str, summary: &str) -> Result<Duration> {
    let [settings_file, manifests_file] = [NamedTempFile::new()?, NamedTempFile::new()?];
    std::fs::write(&settings_file, settings)?;
    std::fs::write(&manifests_file, manifests)?;
    let mut command = Command::new(in_repository(&std::env::var("COMMAND").context("run `make bench`")?));
    command.args(["preview", "--settings"]).args([settings_file.path(), manifests_file.path()]);
    let [time] = medians(Duration::ZERO, |_| {
        let Output { stdout, stderr, .. } = command.output()?;
        let last = str::from_utf8(&stdout)?.lines().next_back().unwrap_or_default();
        ensure!(last.contains(summary), "{last}{}", String::from_utf8_lossy(&stderr));
        Ok(())
    })?;
    Ok(time)
}
