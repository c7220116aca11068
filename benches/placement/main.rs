//! `make bench-placement`: how often each way of spreading gives the best possible placement on the
//! real scheduler, and what it costs the scheduler. `CLUSTERS` sets the number of random clusters.

mod chart;
mod layout;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use pod_placement_cluster_tests::objects::{app, namespace, node};
use pod_placement_cluster_tests::{ControlPlane, Webhook};
use pod_placement_e2e::{count_from, in_repository};
use pod_placement_model::meaning::ZONE;
use serde_json::{Value, json};

use layout::{Layout, Zones};

const CLUSTERS_PER_CONTROL_PLANE: usize = 25;
const CLUSTERS_AT_ONCE: usize = 9;
const TIMED_NODES: usize = 1000;
const TIMED_WORKLOADS: usize = 20;
const TIMED_REPLICAS: usize = 30;

/// Each has a namespace of its own, where only its instance of the policy applies.
fn contenders() -> Vec<(&'static str, Value)> {
    let (zone, hostname) = (json!({"topologyKey": "zone"}), json!({"topologyKey": "hostname"}));
    let lightly = json!({"topologyKey": "hostname", "weight": 10});
    vec![
        ("No policy", Value::Null),
        ("Soft zone and hostname spread", json!({"spread": [zone, hostname], "antiAffinity": []})),
        ("Preferred hostname anti-affinity", json!({"antiAffinity": [hostname]})),
        ("highAvailability", json!({"highAvailability": true})),
        ("Recipe for unequal zones", json!({"spread": [hostname], "antiAffinity": [zone, lightly]})),
    ]
}

/// One placement: a workload as created, or after its rolling update.
struct Trial {
    contender: usize,
    zones: Zones,
    rolled: bool,
    best: bool,
    pending: usize,
}

#[tokio::main]
async fn main() -> Result<()> {
    let layouts: Vec<_> = (0..count_from("CLUSTERS", 300)).map(Layout::draw).collect();
    let mut trials = Vec::new();
    for (index, batch) in layouts.chunks(CLUSTERS_PER_CONTROL_PLANE).enumerate() {
        let (cluster, _policies) = start().await?;
        let tried = stream::iter(batch).map(|layout| try_each(&cluster, layout)).buffer_unordered(CLUSTERS_AT_ONCE);
        trials.extend(tried.try_concat().await?);
        eprintln!("{} of {} clusters", index * CLUSTERS_PER_CONTROL_PLANE + batch.len(), layouts.len());
    }

    let columns = Zones::ALL
        .map(|zones| format!("{} ({})", zones.name(), layouts.iter().filter(|each| each.zones() == zones).count()));
    println!(
        "| Rules | Best possible | When created | After a rollout | {} | Pending | Scheduler time per pod |",
        columns.join(" | ")
    );
    println!("| --- |{}", " ---: |".repeat(columns.len() + 5));
    let mut bars = Vec::new();
    for (index, (name, _)) in contenders().into_iter().enumerate() {
        let own = || trials.iter().filter(|trial| trial.contender == index);
        let share = |keep: &dyn Fn(&Trial) -> bool| {
            100.0 * own().filter(|trial| keep(trial) && trial.best).count() as f64
                / own().filter(|trial| keep(trial)).count() as f64
        };
        let by_zones = Zones::ALL.map(|zones| format!("{:.1}%", share(&|trial| trial.zones == zones)));
        println!(
            "| {name} | {} of {}, {:.1}% | {:.1}% | {:.1}% | {} | {} | {:.1} ms |",
            own().filter(|trial| trial.best).count(),
            own().count(),
            share(&|_| true),
            share(&|trial| !trial.rolled),
            share(&|trial| trial.rolled),
            by_zones.join(" | "),
            own().map(|trial| trial.pending).sum::<usize>(),
            milliseconds_per_pod(index).await?,
        );
        bars.push((name, share(&|_| true)));
    }
    Ok(std::fs::write(in_repository("docs/placement.svg"), chart::bars(&bars))?)
}

async fn start() -> Result<(ControlPlane, Vec<Webhook>)> {
    let (cluster, mut policies) = (ControlPlane::start().await?, Vec::new());
    for (index, (_, settings)) in contenders().iter().enumerate() {
        cluster.create(&namespace(&namespace_of(index), json!({}))).await?;
        if !settings.is_null() {
            policies.push(cluster.install_in(&namespace_of(index), settings).await?);
        }
    }
    Ok((cluster, policies))
}

fn namespace_of(contender: usize) -> String {
    format!("contender-{contender}")
}

/// The contenders take turns on the same nodes.
async fn try_each(cluster: &ControlPlane, layout: &Layout) -> Result<Vec<Trial>> {
    cluster.create_all(layout.objects()).await?;
    // Let the scheduler see every node and its load.
    tokio::time::sleep(std::time::Duration::from_secs(2)).await;
    let mut trials = Vec::new();
    for contender in 0..contenders().len() {
        let workload = layout.workload(&namespace_of(contender));
        for (rolled, placed) in
            [(false, cluster.run(&workload).await?), (true, cluster.roll_out(&workload, "web:2").await?)]
        {
            trials.push(Trial {
                contender,
                zones: layout.zones(),
                rolled,
                best: layout.is_best(&placed),
                pending: placed.pending(),
            });
        }
        cluster.remove(&workload).await?;
    }
    Ok(trials)
}

/// From the scheduler's own metric, on a fresh control plane that fills up as the workloads arrive.
async fn milliseconds_per_pod(contender: usize) -> Result<f64> {
    let (cluster, _policies) = start().await?;
    cluster
        .create_all((0..TIMED_NODES).map(|index| node(&format!("n{index}"), json!({ZONE: format!("z{}", index % 3)}))))
        .await?;
    for index in 0..TIMED_WORKLOADS {
        let workload =
            app(&format!("web-{index}")).within(&namespace_of(contender)).replicas("Deployment", TIMED_REPLICAS);
        cluster.run(&workload).await?;
    }
    let (seconds, attempts) = cluster.scheduling_time().await?;
    Ok(1000.0 * seconds / attempts)
}
