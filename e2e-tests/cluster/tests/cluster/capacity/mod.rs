//! `capacity` on seeded random clusters, judged by a model of Kubernetes and by the real thing.

mod access;
mod ask;
pub mod real;
mod score;
mod simulated;
pub mod trial;

use anyhow::Result;
use futures::{StreamExt, stream};
use pod_placement_cluster_tests::ControlPlane;
use pod_placement_e2e::{Module, count_from};
use pod_placement_harness::Linked;
use pod_placement_model::Dice;
use pod_placement_model::shortage::{Scenario, Simulation};

use real::Fenced;
use score::Score;
use trial::Trial;

/// Of the clusters that share the control plane.
const AT_ONCE: usize = 25;

fn scenario(seed: u64) -> Scenario {
    Dice::seeded(seed, |dice| Scenario::draw(dice, &format!("s{seed}")))
}

/// `SEEDS` sets how many clusters.
#[tokio::test]
async fn capacity_agrees_with_a_model_of_the_scheduler() {
    let mut score = Score::default();
    for seed in 0..count_from("SEEDS", 1000) {
        score.add(seed, Trial::new(&scenario(seed), &mut Simulation::new(seed), &Linked).run().await);
    }
    score.check();
}

/// `JUDGE_CLUSTERS` sets how many clusters.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn capacity_agrees_with_the_scheduler() -> Result<()> {
    let (cluster, module) = (&ControlPlane::start().await?, Module::built());
    let judge = async |seed| {
        let scenario = scenario(seed);
        let mut stage = Fenced::open(cluster, &scenario.name).await?;
        let outcome = Trial::new(&scenario, &mut stage, module).run().await;
        stage.close().await.and(outcome)
    };
    let seeds = stream::iter(0..count_from("JUDGE_CLUSTERS", 60));
    let mut outcomes = std::pin::pin!(seeds.map(async |seed| (seed, judge(seed).await)).buffer_unordered(AT_ONCE));
    let mut score = Score::default();
    while let Some((seed, outcome)) = outcomes.next().await {
        score.add(seed, outcome);
    }
    score.check();
    Ok(())
}
