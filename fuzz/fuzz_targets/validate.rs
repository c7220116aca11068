//! Any bytes get a well-formed answer, and whatever is mutated is left alone the second time.

#![no_main]

use std::sync::{Arc, LazyLock};

use pod_placement_harness::request::text;
use pod_placement_harness::{Linked, OfflineCluster, Policy, SharedHost};
use pod_placement_model::meaning::items;
use pod_placement_model::shortage::Scenario;
use pod_placement_model::{Dice, generate};
use serde_json::Value;

static CLUSTER: LazyLock<SharedHost> = LazyLock::new(|| {
    let (nodes, namespace) = Dice::seeded(1, |dice| (Scenario::draw(dice, "web").nodes, generate::namespace(dice)));
    Arc::new(OfflineCluster::new(nodes.iter().chain([&namespace])))
});

libfuzzer_sys::fuzz_target!(|payload: &[u8]| {
    let response = Linked.call("validate", payload, Some(&CLUSTER)).unwrap();
    // The host would never send what it cannot parse itself, and the policy may echo such text.
    let Ok(payload) = serde_json::from_slice::<Value>(payload) else { return };
    let response: Value = serde_json::from_slice(&response).unwrap();
    assert_eq!(response["accepted"] == false, response["message"].is_string());
    for warning in items(&response["warnings"]).iter().map(text) {
        assert!(warning.chars().count() <= 256 && !warning.contains(char::is_control));
    }

    let (mut request, settings) = (payload["request"].clone(), &payload["settings"]);
    if request.is_object() && Linked.fault_in(settings).unwrap().is_none() {
        let first = Linked.admit(&request, settings, &CLUSTER).unwrap();
        request["object"] = first.applied_to(&request["object"]).unwrap();
        let second = Linked.admit(&request, settings, &CLUSTER).unwrap();
        assert!(first.patch.is_empty() || (second.patch.is_empty() && second.refusal.is_none()), "{second:?}");
    }
});
