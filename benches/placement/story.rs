//! What happens to a Deployment between its creation and its return to the same size.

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
}

#[derive(Clone, Copy)]
enum Step {
    ScaleUp,
    ScaleDown,
    RollOut,
    EvictAThird,
    DrainANode,
}

impl Story {
    pub const ALL: [Self; 5] = [Self::UpAndDown, Self::Rollout, Self::Evictions, Self::Drain, Self::FiveCycles];

    pub fn name(self) -> &'static str {
        match self {
            Self::UpAndDown => "Up and down",
            Self::Rollout => "A rollout at the peak",
            Self::Evictions => "A third evicted at the peak",
            Self::Drain => "A node drained at the peak",
            Self::FiveCycles => "Up and down five times",
        }
    }

    fn steps(self) -> Vec<Step> {
        match self {
            Self::UpAndDown => vec![Step::ScaleUp, Step::ScaleDown],
            Self::Rollout => vec![Step::ScaleUp, Step::RollOut, Step::ScaleDown],
            Self::Evictions => vec![Step::ScaleUp, Step::EvictAThird, Step::ScaleDown],
            Self::Drain => vec![Step::ScaleUp, Step::DrainANode, Step::ScaleDown],
            Self::FiveCycles => [Step::ScaleUp, Step::ScaleDown].repeat(5),
        }
    }

    /// Creates the Deployment, and gives its pods at the end.
    pub async fn play(self, cluster: &ControlPlane, workload: &Value, peak: usize) -> Result<Placement> {
        let mut placed = cluster.run(workload).await?;
        let usual = placed.pods.len();
        for step in self.steps() {
            cluster.age(&placed.pods, BETWEEN_STEPS).await?;
            fastrand::shuffle(&mut placed.pods);
            placed = match step {
                Step::ScaleUp => cluster.scale(workload, peak).await?,
                Step::ScaleDown => cluster.scale(workload, usual).await?,
                Step::RollOut => cluster.roll_out(workload, "web:2").await?,
                Step::EvictAThird => cluster.evict(workload, &placed.pods[..peak / 3]).await?,
                Step::DrainANode => drain(cluster, workload, placed.pods).await?,
            };
        }
        Ok(placed)
    }
}

/// Drains the first pod's node, which comes back empty.
async fn drain(cluster: &ControlPlane, workload: &Value, mut pods: Vec<Value>) -> Result<Placement> {
    let name = pods[0]["spec"]["nodeName"].clone();
    pods.retain(|pod| pod["spec"]["nodeName"] == name);
    let node = node(text(&name), json!({}));
    let cordon = async |on: bool| cluster.patch(&node, "", json!({"spec": {"unschedulable": on}})).await?.accepted();
    cordon(true).await?;
    let placed = cluster.evict(workload, &pods).await?;
    cordon(false).await?;
    Ok(placed)
}
