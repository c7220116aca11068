//! The deliberate differences from PodTolerationRestriction that docs/migrating.md lists, and that
//! random input does not reach.

use anyhow::Result;
use pod_placement_cluster_tests::objects::{app, namespace};
use pod_placement_cluster_tests::{ControlPlane, LiveHost};
use pod_placement_harness::request;
use pod_placement_model::generate::{DEFAULTS, WHITELIST};
use pod_placement_model::meaning::{NOT_READY, items};
use serde_json::{Value, json};

/// The pod's tolerations on one key, each as its value or seconds.
fn on_key(pod: &Value, key: &str) -> Value {
    let matching = items(&pod["spec"]["tolerations"]).iter().filter(|each| each["key"] == key);
    matching.map(|each| each.get("value").or(each.get("tolerationSeconds")).cloned().unwrap_or("any".into())).collect()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn differs_from_the_plugin_as_the_manual_says() -> Result<()> {
    let cluster = ControlPlane::with_plugins("PodTolerationRestriction").await?;
    let timed =
        |key, seconds| json!({"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": seconds});
    let own = json!({"tolerations": [{"key": "a", "value": "v"}, {"key": NOT_READY, "operator": "Exists"}]});
    let requesting =
        json!({"containers": [{"name": "main", "image": "web:1", "resources": {"requests": {"cpu": "1"}}}]});
    let whitelist = json!([{"key": "a", "operator": "Equal", "value": "v"}, {"key": NOT_READY, "operator": "Exists"}, timed("node.kubernetes.io/unreachable", 300)]);
    let refused = json!("refused");
    // The annotation and its value, the pod's spec, the key to look at, the plugin's result, and ours.
    let cases = [
        (WHITELIST, whitelist, own.clone(), "a", refused.clone(), json!(["v"])),
        (DEFAULTS, json!([{"key": "a", "operator": "Exists"}]), own, "a", json!(["any"]), json!(["v", "any"])),
        (DEFAULTS, json!([timed("a", 60), timed("a", 30)]), json!({}), "a", json!([60]), json!([30])),
        (DEFAULTS, json!([timed(NOT_READY, 30)]), json!({}), NOT_READY, json!([300]), json!([30])),
        (DEFAULTS, json!([]), requesting, "node.kubernetes.io/memory-pressure", json!(["any"]), json!([])),
        (
            DEFAULTS,
            json!([{"Key": "a", "operator": "Exists", "future": 1}]),
            json!({}),
            "a",
            json!(["any"]),
            refused.clone(),
        ),
    ];
    for (index, (annotation, value, spec, key, expected_theirs, expected_ours)) in cases.into_iter().enumerate() {
        let name = format!("n{index}");
        cluster.create(&namespace(&name, json!({"annotations": {annotation: value.to_string()}}))).await?;
        let pod = request::first_pod(&app("web").within(&name).spec(spec).kind("Pod"));

        let theirs = cluster.dry_run(&pod).await?;
        let theirs = theirs.refusal().map_or_else(|| on_key(&theirs.body, key), |_| refused.clone());
        let request = request::create(pod.clone(), &name, Some("dev"));
        let ours = LiveHost::admit(&cluster, request, json!({"namespaceAnnotations": true})).await?;
        let ours = if ours.refusal.is_some() { refused.clone() } else { on_key(&ours.applied_to(&pod)?, key) };
        assert_eq!((theirs, ours), (expected_theirs, expected_ours), "{annotation}: {value}");
    }
    Ok(())
}
