//! The scheduler as the judge of `capacity`, on seeded random clusters. `JUDGE_CLUSTERS` sets how many.

use std::time::Duration;

use anyhow::Result;
use pod_placement_cluster_tests::ControlPlane;
use pod_placement_cluster_tests::objects::{merged, node};
use pod_placement_e2e::count_from;
use pod_placement_model::Dice;
use pod_placement_model::shortage::{Scenario, predicted_pending};
use serde_json::{Value, json};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn capacity_agrees_with_the_scheduler() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let _policy = cluster.install(&json!({"capacity": "Warn"})).await?;
    let (count, mut short, mut exact) = (count_from("JUDGE_CLUSTERS", 40), 0, 0);
    for seed in 0..count {
        let scenario = Dice::seeded(seed, |dice| Scenario::draw(dice, &format!("s{seed}")));
        cluster.send("DELETE", "/api/v1/nodes", &Value::Null).await?.accepted()?;
        cluster.create_all(scenario.nodes.iter().map(|given| merged(node("", json!({})), given.clone()))).await?;
        // Nothing tells when the scheduler's and the policy server's watches have caught up.
        tokio::time::sleep(Duration::from_millis(150)).await;

        let workload = merged(scenario.workload(), json!({"metadata": {"namespace": "default"}}));
        let warnings = cluster.create(&workload).await?.warnings;
        let (predicted, pending) = (predicted_pending(&warnings), cluster.placement(&workload).await?.pending());
        assert!(predicted <= pending, "seed {seed}: {pending} are Pending, but {warnings:?}");
        short += u64::from(pending > 0);
        exact += u64::from(pending > 0 && predicted == pending);
        cluster.remove(&workload).await?;
    }
    println!("{count} clusters: no false alarm, and exact in {exact} of {short} shortages");
    assert!(short > 0 && exact * 100 >= short * 95);
    Ok(())
}
