//! The design's promises, on seeded random input, through `policy.wasm`. `SEEDS` sets how many.

use pod_placement_e2e::{Module, count_from};
use pod_placement_model::promises::{self, Promise};
use pod_placement_model::{Case, Dice};
use rstest::rstest;

#[rstest]
#[case::changes_only_placement(promises::changes_only_placement)]
#[case::removes_nothing(promises::keeps_what_the_author_wrote)]
#[case::second_pass(promises::second_pass_changes_nothing)]
#[case::unrelated_update(promises::unrelated_update_passes)]
#[case::applies_again(promises::manifest_applies_again)]
#[case::no_escape(promises::no_accepted_pod_escapes_a_limit)]
#[case::no_needless_narrowing(promises::narrowing_keeps_every_permitted_node)]
#[case::validating_twin(promises::validating_twin_accepts_the_result)]
#[case::forged_record(promises::validating_twin_ignores_the_record)]
#[case::two_instances(promises::another_instances_rules_stay_unless_refused)]
#[case::workload_and_pods_agree(promises::workload_is_refused_exactly_when_its_pods_are)]
fn keeps_its_promise(#[case] promise: Promise) {
    let seeds = count_from("SEEDS", 1500);
    let mut tested = 0;
    for seed in 0..seeds {
        let Some(case) = Dice::seeded(seed, |dice| Case::draw(Module::built(), dice)).unwrap() else { continue };
        tested += u64::from(case.keeps(promise).unwrap_or_else(|error| panic!("seed {seed}: {error:?}")));
    }
    assert!(tested * 50 > seeds, "only {tested} of {seeds} cases put the promise to the test");
}
