//! An update among the old revision's pods, which keep one to a node.

use pod_placement_e2e::{Module, merged, samples};
use pod_placement_harness::{Policy, request};
use pod_placement_model::meaning::{HOSTNAME, REQUIRED};
use rstest::rstest;
use serde_json::{Value, json};

fn deployment(match_label_keys: Value) -> Value {
    let selector = json!({"matchLabels": {"app": "web"}});
    let term = json!({"topologyKey": HOSTNAME, "labelSelector": selector, "matchLabelKeys": match_label_keys});
    let spec = json!({"tolerations": [{"operator": "Exists"}], "affinity": {"podAntiAffinity": {REQUIRED: [term]}}});
    samples::deployment(&merged(samples::pod(0), json!({"spec": spec})), 3)
}

#[rstest]
#[case::every_node_has_an_old_pod(3, json!({}), true)]
#[case::a_node_is_free(4, json!({}), false)]
#[case::as_the_warning_advises(3, json!({"rollingUpdate": {"maxUnavailable": 1}}), false)]
fn match_label_keys_does_not_hide_the_old_pods_terms(
    #[case] nodes: usize,
    #[case] strategy: Value,
    #[case] deadlocks: bool,
) {
    let new = merged(deployment(json!(["pod-template-hash"])), json!({"spec": {"strategy": strategy}}));
    let request = request::update(request::create(new, "shop", Some("dev")), deployment(Value::Null));
    let host = samples::cluster_with(nodes, (0..3).map(|index| samples::running_pod("web", index)).collect());
    let warnings = Module::built().admit(&request, &json!({"capacity": "Deny"}), &host).unwrap().warnings;
    assert_eq!(warnings.len(), usize::from(deadlocks), "{warnings:?}");
    assert!(warnings.iter().all(|it| it.contains("would deadlock") && it.ends_with("set maxUnavailable: 1")));
}
