//! What users stored under an earlier release keeps its meaning. The files in `formats/` never change.

use std::sync::Arc;

use anyhow::Result;
use pod_placement_e2e::{Module, merged, yaml_documents, yaml_file};
use pod_placement_harness::request::{self, template_of, text};
use pod_placement_harness::{Answer, OfflineCluster, Policy, SharedHost};
use pod_placement_model::generate;
use pod_placement_model::meaning::{RECORD, ZONE};
use rstest::rstest;
use serde_json::{Value, json};

fn admit(request: &Value, settings: &Value, cluster: &[Value]) -> Result<Answer> {
    let host: SharedHost = Arc::new(OfflineCluster::new(cluster));
    assert_eq!(Module::built().fault_in(settings)?, None);
    Module::built().admit(request, settings, &host)
}

fn create(object: &Value) -> Value {
    request::create(object.clone(), "databases", Some("dev"))
}

#[rstest]
#[case("audit-only", "Deployment", json!({"spec": {"tolerations": [{"operator": "Exists"}]}}), "forbids")]
#[case("capacity", "Deployment", json!({"spec": {"nodeSelector": {"pool": "none"}}}), "refused: ")]
#[case("custom-zone-key", "Pod", json!({}), "soft spread on example.com/room")]
#[case("demo", "Pod", json!({"spec": {"containers": [{"resources": {"limits": {"nvidia.com/gpu": 1}}}]}}), "nodes with pool=gpu")]
#[case("gateway-off-data-nodes", "Pod", json!({"metadata": {"labels": {"rack": "r2"}}}), "nodes with example.com/rack=r2")]
#[case("image-puller-on-gpu-nodes", "DaemonSet", json!({"metadata": {"labels": {"app": "image-puller"}}}), "toleration sku=gpu")]
#[case("one-replica-per-node", "Pod", json!({}), "required anti-affinity on kubernetes.io/hostname")]
#[case("prefer-spot", "Pod", json!({}), "preferred nodes with karpenter.sh/capacity-type=spot")]
#[case("tenant-pools", "Pod", json!({"spec": {"tolerations": [{"key": "pool"}]}}), "refused: ")]
fn settings_of_format_1(
    #[case] name: &str,
    #[case] kind: &str,
    #[case] template: Value,
    #[case] outcome: &str,
) -> Result<()> {
    let settings = yaml_file(&format!("e2e-tests/formats/settings-1/{name}.yaml"))?;
    let template = merged(json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": []}}), template);
    let object = generate::object(kind, "web", &template);
    let cluster = [("Node", "n0"), ("Namespace", "databases")]
        .map(|(kind, name)| json!({"kind": kind, "metadata": {"name": name}}));

    let answer = admit(&create(&object), &settings, &cluster)?;
    let record = text(&template_of(&answer.applied_to(&object)?)["metadata"]["annotations"][RECORD]).to_owned();
    let said =
        answer.refusal.map_or_else(|| format!("{record} {:?}", answer.warnings), |why| format!("refused: {why}"));
    assert!(said.contains(outcome), "{said}");
    Ok(())
}

#[test]
fn a_record_of_format_1_gives_back_every_rule() -> Result<()> {
    let stored = yaml_file("e2e-tests/formats/annotations-1/pod.yaml")?;
    let written =
        json!({"affinity": null, "topologySpreadConstraints": null, "tolerations": [stored["spec"]["tolerations"][0]]});
    let applied = merged(stored.clone(), json!({"spec": written}));
    let answer = admit(&request::update(create(&applied), stored.clone()), &json!({"highAvailability": true}), &[])?;
    assert_eq!(answer.applied_to(&applied)?, stored);
    Ok(())
}

#[test]
fn a_record_of_format_1_counts_towards_a_floor() -> Result<()> {
    let sibling = merged(yaml_file("e2e-tests/formats/annotations-1/pod.yaml")?, json!({"spec": {"nodeName": "n0"}}));
    let next = merged(sibling.clone(), json!({"metadata": {"name": "web-abc-2", "annotations": null}, "spec": null}));
    let next = merged(next, json!({"spec": {"containers": []}}));
    let settings =
        json!({"overrides": [{"name": "floor", "match": {"firstReplicas": 1}, "nodes": {"require": {"pool": "a"}}}]});
    assert!(!admit(&create(&next), &settings, &[])?.patch.is_empty());
    assert!(admit(&create(&next), &settings, &[sibling])?.patch.is_empty());
    Ok(())
}

#[rstest]
#[case("zoned", "0 in zone a")]
#[case("plain", "0 in node plain")]
fn a_rank_of_format_1_leaves_its_gap_to_the_next_pod(#[case] node: &str, #[case] rank: &str) -> Result<()> {
    let mut cluster = yaml_documents("e2e-tests/formats/annotations-1/ranked-pods.yaml")?;
    cluster.extend([
        merged(
            cluster[0].clone(),
            json!({"metadata": {"name": "next", "annotations": null}, "spec": {"nodeName": null}}),
        ),
        json!({"kind": "ReplicaSet", "metadata": {"name": "web-abc"}, "spec": {"replicas": 3}}),
        json!({"kind": "Node", "metadata": {"name": "zoned", "labels": {ZONE: "a"}}}),
        json!({"kind": "Node", "metadata": {"name": "plain"}}),
    ]);
    let request = request::bind("next", node, "shop");
    let binding = admit(&request, &json!({"keepSpread": true}), &cluster)?.applied_to(&request["object"])?;
    assert_eq!(binding["metadata"]["annotations"]["pod-placement/rank"], rank);
    Ok(())
}
