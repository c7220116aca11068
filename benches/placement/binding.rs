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
    table.times("One pod", &medians(&cluster, 1, 7 * rounds).await?);
    table.times("A burst of 100, first to last", &medians(&cluster, 100, rounds).await?);
    Ok(())
}

/// The contenders take turns, so that a busy moment slows them alike.
async fn medians(cluster: &ControlPlane, new_pods: usize, rounds: u64) -> Result<[Duration; 2]> {
    let name = format!("grows-by-{new_pods}");
    let workloads = CONTENDERS.map(|each| app(&name).within(&each.namespace()).replicas("Deployment", RUNNING));
    for workload in &workloads {
        cluster.run(workload).await?;
    }
    let mut times = CONTENDERS.map(|_| Vec::new());
    for _ in 0..rounds {
        for (workload, times) in workloads.iter().zip(&mut times) {
            times.push(cluster.time_to_bind(workload, RUNNING + new_pods).await?);
            cluster.placement(workload).await?;
            cluster.scale(workload, RUNNING).await?;
        }
    }
    Ok(times.map(|mut times| {
        times.sort();
        times.get(times.len() / 2).copied().unwrap_or_default()
    }))
}
