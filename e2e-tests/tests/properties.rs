//! The design's promises, on seeded random input, through `policy.wasm`. `SEEDS` sets how many.

use std::sync::Arc;

use pod_placement_e2e::{Module, count_from};
use pod_placement_harness::{OfflineCluster, Policy, SharedHost, request};
use pod_placement_model::Dice;
use pod_placement_model::promises::{self, Case, Promise};
use pod_placement_model::shortage::{Scenario, predicted_pending};
use rstest::rstest;
use serde_json::json;

#[rstest]
#[case::changes_only_placement(promises::changes_only_placement_and_removes_nothing)]
#[case::second_pass(promises::second_pass_changes_nothing)]
#[case::unrelated_update(promises::unrelated_update_passes)]
#[case::no_escape(promises::no_accepted_pod_escapes_a_limit)]
#[case::no_needless_narrowing(promises::narrowing_keeps_every_permitted_node)]
#[case::validating_twin(promises::validating_twin_accepts_the_result)]
#[case::workload_and_pods_agree(promises::workload_is_refused_exactly_when_its_pods_are)]
fn keeps_its_promise(#[case] promise: Promise) {
    let seeds = count_from("SEEDS", 1500);
    let mut tested = 0;
    for seed in 0..seeds {
        let Some(case) = Dice::seeded(seed, |dice| Case::draw(Module::built(), dice)).unwrap() else { continue };
        tested += u64::from(case.keeps(promise).unwrap_or_else(|error| panic!("seed {seed}: {error:?}")));
    }
    assert!(tested * 10 > seeds, "only {tested} of {seeds} cases put the promise to the test");
}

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
