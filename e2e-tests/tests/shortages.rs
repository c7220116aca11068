//! `capacity` against a model of the scheduler, on seeded random clusters. `SEEDS` sets how many.

use std::sync::Arc;

use pod_placement_e2e::{Module, count_from};
use pod_placement_harness::{OfflineCluster, Policy, SharedHost, request};
use pod_placement_model::Dice;
use pod_placement_model::shortage::{Scenario, predicted_pending};
use serde_json::json;

#[test]
fn capacity_never_invents_a_shortage_and_seldom_misses_one() {
    let (mut short, mut exact) = (0, 0);
    for seed in 0..count_from("SEEDS", 1500) {
        let scenario = Dice::seeded(seed, |dice| Scenario::draw(dice, "web"));
        let host: SharedHost = Arc::new(OfflineCluster::new(&scenario.nodes));
        let request = request::create(scenario.workload(), "shop", Some("dev"));
        let answer = Module::built().admit(&request, &json!({"capacity": "Warn"}), &host).unwrap();
        let (predicted, fewest) = (predicted_pending(&answer.warnings), scenario.fewest_pending());
        assert!(predicted <= fewest, "seed {seed}: {fewest} Pending, but {:?}", answer.warnings);
        short += u32::from(fewest > 0);
        exact += u32::from(fewest > 0 && predicted == fewest);
    }
    println!("exact in {exact} of {short} shortages");
    assert!(short > 0 && exact * 100 >= short * 98, "exact in only {exact} of {short} shortages");
}
