//! The policy on a real control plane. Each test starts its own, so `make test` leaves them to
//! `make test-cluster`.

mod capacity;
mod deploy;
mod examples;
mod judge;
mod keep_spread;
mod lifecycle;
mod outage;
mod plugins;
mod report;
mod tenants;

use pod_placement_cluster_tests::Reply;

#[track_caller]
fn assert_refused(reply: &Reply, words: &str) {
    assert!(reply.refusal().is_some_and(|message| message.contains(words)), "expected {words:?} in {reply:?}");
}

#[track_caller]
fn assert_warned(reply: &Reply, words: &str) {
    let warned = reply.warnings.iter().any(|warning| warning.contains(words));
    assert!(reply.refusal().is_none() && warned, "expected the warning {words:?} in {reply:?}");
}
