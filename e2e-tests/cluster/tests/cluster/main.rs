//! The policy on a real control plane. Each test starts its own, so `make test` leaves them to
//! `make test-cluster`.

mod capacity;
mod deploy;
mod examples;
mod harmless;
mod judge;
mod keep_spread;
mod lifecycle;
mod outage;
mod plugins;
mod preview;
mod record;
mod replicas;
mod report;
mod tenants;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use pod_placement_cluster_tests::{Api, Placement, Reply, eventually};
use serde_json::Value;

/// For nodes that are named after their group, as in `a1`.
fn by_initial(placement: &Placement) -> BTreeMap<&str, usize> {
    placement.count_by(|node| &node[..1])
}

async fn until_bound(api: &Api, pod: &Value) -> Result<()> {
    eventually(|| async {
        let stored = api.get(pod).await?;
        ensure!(stored["spec"]["nodeName"].is_string(), "the pod has no node: {}", stored["status"]);
        Ok(())
    })
    .await
}

#[track_caller]
fn assert_refused(reply: &Reply, words: &str) {
    assert!(reply.refusal().is_some_and(|message| message.contains(words)), "expected {words:?} in {reply:?}");
}

#[track_caller]
fn assert_warned(reply: &Reply, words: &str) {
    let warned = reply.warnings.iter().any(|warning| warning.contains(words));
    assert!(reply.refusal().is_none() && warned, "expected the warning {words:?} in {reply:?}");
}
