//! The `report` command on a whole cluster, from start to exit.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use pod_placement_e2e::{in_repository, merged, samples};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::mebibytes;

const WORKLOADS_PER_NODE: usize = 3;
const WORKLOADS_PER_NAMESPACE: usize = 30;
const REPLICAS: usize = 6;
const ZONES: usize = 3;
const RUNS: usize = 3;

/// The usual size, and ten times that.
const NODES: [usize; 2] = [2_000, 20_000];

const HIGH_AVAILABILITY: (&str, &str) = ("`highAvailability`", "highAvailability: true");
const HARD_RULES: (&str, &str) = (
    "hard rules",
    "{spread: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule}], antiAffinity: [{topologyKey: hostname, type: Required}]}",
);

/// How a cluster differs from the usual one.
#[derive(Clone, Copy, PartialEq)]
enum Twist {
    None,
    Indented,
    OneNamespace,
    ZoneCordoned,
    ZoneFull,
}

pub fn report() -> Result<()> {
    let [usual, large] = NODES;
    println!("\n| Cluster | Settings | Input | {usual} nodes | Memory | {large} nodes | Memory | Growth in time |");
    println!("| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    let folder = tempfile::tempdir()?;
    let inputs = NODES.map(|nodes| (nodes, folder.path().join(format!("{nodes}.json"))));
    for (cluster, twist, all_settings) in [
        ("Usual", Twist::None, &[None, Some(HIGH_AVAILABILITY), Some(HARD_RULES)][..]),
        ("As `kubectl get -o json` prints it", Twist::Indented, &[None]),
        ("All in one namespace", Twist::OneNamespace, &[Some(HARD_RULES)]),
        ("A zone cordoned", Twist::ZoneCordoned, &[Some(HARD_RULES)]),
        ("A zone full", Twist::ZoneFull, &[Some(HARD_RULES)]),
    ] {
        inputs.iter().try_for_each(|(nodes, path)| write_cluster(path, *nodes, twist))?;
        let size = mebibytes(inputs[0].1.metadata()?.len() as usize);
        for settings in all_settings {
            let (name, text) = settings.map_or(("none", None), |(name, text)| (name, Some(text)));
            let [usual, large] = inputs.each_ref().map(|(nodes, path)| median(path, text, nodes * WORKLOADS_PER_NODE));
            let (usual, large) = (usual?, large?);
            println!("| {cluster} | {name} | {size} | {usual} | {large} | {:.1}x |", large.seconds / usual.seconds);
        }
    }
    Ok(())
}

struct Run {
    seconds: f64,
    bytes: usize,
}

impl Display for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.2} s | {}", self.seconds, mebibytes(self.bytes))
    }
}

fn median(input: &Path, settings: Option<&str>, workloads: usize) -> Result<Run> {
    let mut runs = (0..RUNS).map(|_| measure(input, settings, workloads)).collect::<Result<Vec<_>>>()?;
    runs.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
    Ok(runs.swap_remove(RUNS / 2))
}

fn measure(input: &Path, settings: Option<&str>, workloads: usize) -> Result<Run> {
    #[derive(Deserialize)]
    struct Report {
        summary: Value,
    }
    let mut command = Command::new(in_repository(&std::env::var("COMMAND").context("run `make bench`")?));
    let [output, settings_file] = ["report.json", "settings.yaml"].map(|name| input.with_file_name(name));
    command.args(["report", "--output=json"]).arg(input).stdout(File::create(&output)?);
    if let Some(settings) = settings {
        std::fs::write(&settings_file, settings)?;
        command.arg("--settings").arg(settings_file);
    }
    let start = Instant::now();
    let used = wait4::Wait4::wait4(&mut command.spawn()?)?;
    let seconds = start.elapsed().as_secs_f64();
    // As a stream, because Linux counts this process's peak memory as the next child's.
    let Report { summary } = serde_json::from_reader(BufReader::new(File::open(output)?))?;
    ensure!(used.status.code() == Some(1) && summary["workloads"] == workloads, "{}: {summary}", used.status);
    Ok(Run { seconds, bytes: used.rusage.maxrss as usize })
}

/// kubectl indents by four, within a list, and leaves the managed fields out.
fn printed(object: Value, twist: Twist) -> String {
    if twist != Twist::Indented {
        return object.to_string();
    }
    let by_two = format!("{:#}", merged(object, json!({"metadata": {"managedFields": null}})));
    let by_four = |line: &str| format!("\n{}{line}", " ".repeat(8 + line.len() - line.trim_start().len()));
    by_two.lines().map(by_four).collect()
}

/// One list, as the API server stores each object. Of the workloads, a tenth are in one zone, a fifth are
/// placed at random, and one in a hundred has a Pending pod.
fn write_cluster(path: &Path, nodes: usize, twist: Twist) -> Result<()> {
    let (mut file, mut random) = (BufWriter::new(File::create(path)?), Rng::with_seed(1));
    let mut separator = r#"{"apiVersion":"v1","kind":"List","items":["#;
    let mut write =
        |object: Value| write!(file, "{}{}", std::mem::replace(&mut separator, ","), printed(object, twist));
    let mut names = Vec::new();
    for index in 0..nodes {
        let mut node = samples::node(index);
        match twist {
            Twist::ZoneCordoned if index % ZONES == 1 => node["spec"]["unschedulable"] = true.into(),
            Twist::ZoneFull if index % ZONES == 1 => node["status"]["allocatable"]["memory"] = "500Mi".into(),
            _ => {}
        }
        names.push(node["metadata"]["name"].clone());
        write(node)?;
    }
    let sample = samples::pod(0);
    for index in 0..nodes * WORKLOADS_PER_NODE {
        let team = if twist == Twist::OneNamespace { 0 } else { index / WORKLOADS_PER_NAMESPACE };
        let (name, namespace) = (format!("app-{index}"), format!("team-{team}"));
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
