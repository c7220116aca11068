//! What happens to a Deployment between its creation and its last scale-down.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use pod_placement_cluster_tests::objects::node;
use pod_placement_cluster_tests::{ControlPlane, Placement};
use pod_placement_harness::request::text;
use serde_json::{Value, json};

const BETWEEN_STEPS: Duration = Duration::from_secs(3 * 60 * 60);

#[derive(Clone, Copy, PartialEq)]
pub enum Story {
    UpAndDown,
    Rollout,
    Evictions,
    Drain,
    FiveCycles,
    Upgrade,
}

#[derive(Clone, Copy)]
enum Step {
    ScaleUp,
    ScaleDown,
    RollOut,
    EvictAThird,
    DrainANode,
    DrainEveryNode,
}

impl Story {
    /// Those of the headline figure.
    pub const USUAL: [Self; 5] = [Self::UpAndDown, Self::Rollout, Self::Evictions, Self::Drain, Self::FiveCycles];

    pub fn name(self) -> &'static str {
        match self {
            Self::UpAndDown => "Up and down",
            Self::Rollout => "A rollout at the peak",
            Self::Evictions => "A third evicted at the peak",
            Self::Drain => "A node drained at the peak",
            Self::FiveCycles => "Up and down five times",
            Self::Upgrade => "Every node drained in turn",
        }
    }

    fn steps(self) -> Vec<Step> {
        match self {
            Self::UpAndDown => vec![Step::ScaleUp, Step::ScaleDown],
            Self::Rollout => vec![Step::ScaleUp, Step::RollOut, Step::ScaleDown],
            Self::Evictions => vec![Step::ScaleUp, Step::EvictAThird, Step::ScaleDown],
            Self::Drain => vec![Step::ScaleUp, Step::DrainANode, Step::ScaleDown],
            Self::FiveCycles => [Step::ScaleUp, Step::ScaleDown].repeat(5),
            Self::Upgrade => vec![Step::ScaleUp, Step::DrainEveryNode, Step::ScaleDown],
        }
    }

    /// Creates the Deployment, and gives its pods at the end.
    pub async fn play(self, cluster: &ControlPlane, workload: &Value, peak: usize, end: usize) -> Result<Placement> {
        let mut placed = cluster.run(workload).await?;
        for step in self.steps() {
            cluster.age(&placed.pods, BETWEEN_STEPS).await?;
            fastrand::shuffle(&mut placed.pods);
            placed = match step {
                Step::ScaleUp => cluster.scale(workload, peak).await?,
                Step::ScaleDown => cluster.scale(workload, end).await?,
                Step::RollOut => cluster.roll_out(workload, "web:2").await?,
                Step::EvictAThird => cluster.evict(workload, &placed.pods[..peak / 3]).await?,
                Step::DrainANode => drain(cluster, workload, placed, 1).await?,
                Step::DrainEveryNode => drain(cluster, workload, placed, usize::MAX).await?,
            };
        }
        Ok(placed)
    }
}

/// Drains so many of the pods' nodes, one at a time and in the pods' order. Each comes back empty.
async fn drain(cluster: &ControlPlane, workload: &Value, mut placed: Placement, most: usize) -> Result<Placement> {
    let mut seen = BTreeSet::new();
    let names = placed.pods.iter().map(|pod| text(&pod["spec"]["nodeName"]).to_owned());
    for name in Vec::from_iter(names.filter(|name| seen.insert(name.clone())).take(most)) {
        placed.pods.retain(|pod| pod["spec"]["nodeName"] == name);
        let node = node(&name, json!({}));
        let cordon =
            async |on: bool| cluster.patch(&node, "", json!({"spec": {"unschedulable": on}})).await?.accepted();
        cordon(true).await?;
        placed = cluster.evict(workload, &placed.pods).await?;
        cordon(false).await?;
    }
    Ok(placed)
}
