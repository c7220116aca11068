//! The `report` command on a whole cluster, from start to exit.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use pod_placement_e2e::{in_repository, merged, samples};
use serde_json::{Value, json};

use crate::mebibytes;

const WORKLOADS_PER_NODE: usize = 3;
const WORKLOADS_PER_NAMESPACE: usize = 30;
const REPLICAS: usize = 6;
const ZONES: usize = 3;
const RUNS: usize = 3;

pub fn report() -> Result<()> {
    println!("\n| Nodes | Workloads | Pods | Input | Settings | At risk | Time | CPU time | Memory |");
    println!("| ---: | ---: | ---: | ---: | --- | ---: | ---: | ---: | ---: |");
    let folder = tempfile::tempdir()?;
    let [input, settings] = ["cluster.json", "settings.yaml"].map(|name| folder.path().join(name));
    std::fs::write(&settings, "highAvailability: true")?;
    for nodes in [200, 2_000, 20_000] {
        write_cluster(&input, nodes)?;
        let (workloads, size) = (nodes * WORKLOADS_PER_NODE, mebibytes(input.metadata()?.len() as usize));
        for (name, settings) in [("none", None), ("`highAvailability`", Some(&*settings))] {
            let runs = (0..RUNS).map(|_| measure(&input, settings, workloads));
            let mut runs = runs.collect::<Result<Vec<_>>>()?;
            runs.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
            let Run { seconds, cpu_seconds, bytes, at_risk } = &runs[RUNS / 2];
            let (pods, memory) = (workloads * REPLICAS, mebibytes(*bytes));
            println!(
                "| {nodes} | {workloads} | {pods} | {size} | {name} | {at_risk} | {seconds:.2} s | {cpu_seconds:.2} s | {memory} |"
            );
        }
    }
    Ok(())
}

struct Run {
    seconds: f64,
    cpu_seconds: f64,
    bytes: usize,
    at_risk: Value,
}

fn measure(input: &Path, settings: Option<&Path>, workloads: usize) -> Result<Run> {
    let mut command = Command::new(in_repository(&std::env::var("COMMAND").context("run `make bench`")?));
    let output = input.with_file_name("report.json");
    command.args(["report", "--output=json"]).arg(input).stdout(std::fs::File::create(&output)?);
    command.args(settings.into_iter().flat_map(|path| [Path::new("--settings"), path]));
    let start = Instant::now();
    let used = wait4::Wait4::wait4(&mut command.spawn()?)?;
    let seconds = start.elapsed().as_secs_f64();
    let summary = serde_json::from_slice::<Value>(&std::fs::read(output)?)?["summary"].take();
    ensure!(used.status.code() == Some(1) && summary["workloads"] == workloads, "{}: {summary}", used.status);
    let cpu_seconds = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    Ok(Run { seconds, cpu_seconds, bytes: used.rusage.maxrss as usize, at_risk: summary["atRisk"].clone() })
}

/// One list, as the API server stores each object. Of the workloads, a tenth are in one zone, a fifth are
/// placed at random, and one in a hundred has a Pending pod.
fn write_cluster(path: &Path, nodes: usize) -> Result<()> {
    let (mut file, mut random) = (BufWriter::new(std::fs::File::create(path)?), Rng::with_seed(1));
    let mut separator = r#"{"apiVersion":"v1","kind":"List","items":["#;
    let mut write = |object: Value| write!(file, "{}{object}", std::mem::replace(&mut separator, ","));
    let mut names = Vec::new();
    for node in (0..nodes).map(samples::node) {
        names.push(node["metadata"]["name"].clone());
        write(node)?;
    }
    let sample = samples::pod(0);
    for index in 0..nodes * WORKLOADS_PER_NODE {
        let (name, namespace) = (format!("app-{index}"), format!("team-{}", index / WORKLOADS_PER_NAMESPACE));
        let mut pod = merged(sample.clone(), json!({"metadata": {"namespace": namespace, "labels": {"app": name}}}));
        pod["metadata"]["ownerReferences"][0]["name"] = format!("{name}-5d8f7c9b6").into();
        let requests = &mut pod["spec"]["containers"][0]["resources"]["requests"];
        requests["cpu"] = format!("{}m", random.usize(10..700)).into();
        let labels = json!({"app": name});
        let spec = json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}});
        let own = json!({"metadata": {"name": name, "namespace": namespace}, "spec": spec});
        write(merged(samples::deployment(&pod, REPLICAS as u32), own))?;

        for replica in 0..REPLICAS {
            let zone = match index % 10 {
                0 => 0,
                1 | 2 => random.usize(..ZONES),
                _ => replica % ZONES,
            };
            let node = &names[random.usize(..nodes / ZONES) * ZONES + zone];
            let ready = json!({"type": "Ready", "status": "True", "lastTransitionTime": "2025-01-01T00:00:00Z"});
            let mut placed = merged(pod.clone(), json!({"metadata": {"name": format!("{name}-{replica}")}}));
            if (index % 100, replica) == (99, 0) {
                placed["spec"]["containers"][0]["resources"]["requests"]["cpu"] = "7".into();
                placed["status"] =
                    json!({"phase": "Pending", "conditions": [{"type": "PodScheduled", "status": "False"}]});
            } else {
                placed["spec"]["nodeName"] = node.clone();
                placed["status"] = json!({"phase": "Running", "conditions": [ready]});
            }
            write(placed)?;
        }
    }
    write!(file, "]}}")?;
    Ok(file.flush()?)
}
