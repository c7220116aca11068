//! The scheduler's CPU time for one pod, in a full cluster where every pod has the same kind of rules. `PODS` sets how
//! full.

use std::time::Duration;

use anyhow::Result;
use pod_placement_cluster_tests::ControlPlane;
use pod_placement_cluster_tests::objects::{App, app, merged};
use pod_placement_e2e::count_from;
use serde_json::{Value, json};

use crate::contender::Contender;
use crate::setup::{ballast, fill, node_name, nodes, start};
use crate::table::Table;

const CONTENDERS: [Contender; 3] = [Contender::NoPolicy, Contender::Light, Contender::HighAvailability];
const NODES: usize = 500;
const REPLICAS: usize = 30;
const TIMED_WORKLOADS: usize = 20;
const SAMPLE: &str = "sample-app";

pub async fn report() -> Result<()> {
    let pods = count_from("PODS", 15_000) as usize;
    let mut clusters = Vec::new();
    for contender in CONTENDERS {
        clusters.push(FullCluster::start(contender, pods).await?);
    }
    // The contenders take turns, so that a busy moment slows them alike.
    let mut times = CONTENDERS.map(|_| Duration::ZERO);
    for round in 0..TIMED_WORKLOADS {
        for (cluster, time) in clusters.iter().zip(&mut times) {
            *time += cluster.time_to_place(&format!("timed-{round}")).await?;
        }
    }
    let per_pod = times.map(|time| time / (TIMED_WORKLOADS * REPLICAS) as u32);
    Table::start(&format!("{NODES} nodes, {pods} pods"), &CONTENDERS).times("Scheduler CPU for one pod", &per_pod);
    Ok(())
}

/// One pod has been through the policy. The rest copy its rules, which is quicker.
struct FullCluster {
    cluster: ControlPlane,
    sample: Value,
}

impl FullCluster {
    async fn start(contender: Contender, pods: usize) -> Result<Self> {
        let (cluster, _instances) = start(&[contender]).await?;
        fill(&cluster, nodes(NODES)).await?;
        let workload = app(SAMPLE).within(&contender.namespace()).replicas("Deployment", 1);
        let sample = cluster.run(&workload).await?.pods.remove(0);
        let residents = (0..pods).map(|index| {
            let pod = ballast(copy(&sample, &format!("resident-{}", index / REPLICAS)), &node_name(index % NODES));
            merged(pod, json!({"metadata": {"name": format!("resident-{index}")}}))
        });
        fill(&cluster, residents).await?;
        Ok(Self { cluster, sample })
    }

    async fn time_to_place(&self, name: &str) -> Result<Duration> {
        let before = self.cluster.scheduler_cpu_time().await?;
        self.cluster.run(&copy(&self.sample, name).replicas("ReplicaSet", REPLICAS)).await?;
        Ok(self.cluster.scheduler_cpu_time().await? - before)
    }
}

/// An app with the sample's labels and rules, under another name.
fn copy(sample: &Value, name: &str) -> App {
    let spec = &sample["spec"];
    let rules = json!({"affinity": spec["affinity"], "topologySpreadConstraints": spec["topologySpreadConstraints"]});
    app(name).labels(renamed(&sample["metadata"]["labels"], name)).spec(renamed(&rules, name))
}

fn renamed(value: &Value, name: &str) -> Value {
    match value {
        Value::Object(fields) => fields.iter().map(|(key, value)| (key, renamed(value, name))).collect(),
        Value::Array(items) => items.iter().map(|item| renamed(item, name)).collect(),
        _ if value == SAMPLE => name.into(),
        _ => value.clone(),
    }
}
