//! How much longer a pod waits for its node under `keepSpread`. `ROUNDS` sets the number of bursts.

use std::time::Duration;

use anyhow::Result;
use pod_placement_cluster_tests::ControlPlane;
use pod_placement_cluster_tests::objects::app;
use pod_placement_e2e::count_from;

use crate::contender::Contender;
use crate::setup::{fill, nodes, start};
use crate::table::Table;

const CONTENDERS: [Contender; 2] = [Contender::WithoutKeepSpread, Contender::HighAvailability];
const NODES: usize = 30;
const RUNNING: usize = 10;

pub async fn report() -> Result<()> {
    let (cluster, _instances) = start(&CONTENDERS).await?;
    fill(&cluster, nodes(NODES)).await?;
    let rounds = count_from("ROUNDS", 7);
    let table = Table::start("From creation to binding", &CONTENDERS);
    let [single, burst] = [grow(&cluster, 1, 7 * rounds).await?, grow(&cluster, 100, rounds).await?];
    table.times("One pod", &single.medians);
    table.times("A burst of 100, first to last", &burst.medians);
    println!("\nBound without a rank: {} single pods, and {} pods in bursts.", single.unranked, burst.unranked);
    Ok(())
}

struct Growth {
    medians: [Duration; 2],
    /// The API server gives up on a policy that is too slow, which would flatter the times.
    unranked: String,
}

/// The contenders take turns, so that a busy moment slows them alike.
async fn grow(cluster: &ControlPlane, new_pods: usize, rounds: u64) -> Result<Growth> {
    let name = format!("grows-by-{new_pods}");
    let workloads = CONTENDERS.map(|each| app(&name).within(&each.namespace()).replicas("Deployment", RUNNING));
    for workload in &workloads {
        cluster.run(workload).await?;
    }
    let (mut times, mut ranked) = (CONTENDERS.map(|_| Vec::new()), 0);
    for _ in 0..rounds {
        for (workload, times) in workloads.iter().zip(&mut times) {
            let before = cluster.placement(workload).await?.deletion_costs().len();
            times.push(cluster.time_to_bind(workload, RUNNING + new_pods).await?);
            ranked += cluster.placement(workload).await?.deletion_costs().len() - before;
            cluster.scale(workload, RUNNING).await?;
        }
    }
    let medians = times.map(|mut times| {
        times.sort();
        times.get(times.len() / 2).copied().unwrap_or_default()
    });
    let created = new_pods * rounds as usize;
    Ok(Growth { medians, unranked: format!("{} of {created}", created - ranked) })
}
