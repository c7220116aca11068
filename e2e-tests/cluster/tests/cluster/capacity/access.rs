//! What the policy reads from a real API server, with and without the right to.

use anyhow::{Result, ensure};
use pod_placement::host::PROBE;
use pod_placement_cluster_tests::objects::{app, merged, node};
use pod_placement_cluster_tests::{ControlPlane, eventually};
use pod_placement_e2e::yaml_documents;
use pod_placement_model::meaning::items;
use serde_json::{Value, json};

use crate::assert_warned;

/// `deploy/rbac.yaml`, for only these resources.
async fn grant(cluster: &ControlPlane, resources: &[&str]) -> Result<()> {
    let mut objects = yaml_documents("deploy/rbac.yaml")?;
    cluster.deploy(&objects[1..]).await?;
    let narrowed = |rule: &Value| {
        let kept: Vec<_> = items(&rule["resources"]).iter().filter(|it| resources.iter().any(|ok| *it == ok)).collect();
        (!kept.is_empty()).then(|| merged(rule.clone(), json!({"resources": kept})))
    };
    objects[0]["rules"] = items(&objects[0]["rules"]).iter().filter_map(narrowed).collect();
    cluster.deploy(&objects[..1]).await?;
    cluster.patch(&objects[0], "", json!({"rules": objects[0]["rules"]})).await?.accepted().map(drop)
}

fn node_pool_definition() -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "nodepools.karpenter.sh"},
        "spec": {
            "group": "karpenter.sh", "scope": "Cluster", "names": {"kind": "NodePool", "plural": "nodepools"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    })
}

/// The first two replicas have their volumes on the same node.
fn volumes() -> Vec<Value> {
    let pair = |ordinal| {
        let name = format!("data-db-{ordinal}");
        let on_node = json!({"matchExpressions": [{"key": "disk", "operator": "Exists"}]});
        let (modes, size) = (json!(["ReadWriteOnce"]), json!({"storage": "1Gi"}));
        let volume = json!({
            "accessModes": modes, "capacity": size, "hostPath": {"path": "/data"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [on_node]}},
        });
        let claim = json!({"accessModes": modes, "resources": {"requests": size}, "volumeName": name});
        let metadata = json!({"name": name, "namespace": "default"});
        [
            json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": volume}),
            json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": claim}),
        ]
    };
    (0..2).flat_map(pair).collect()
}

/// A call that hung would run into the webhook's timeout, and so refuse the request.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn each_missing_right_loosens_the_check_and_none_makes_it_hang() -> Result<()> {
    let cluster = &ControlPlane::start().await?;
    let nodes = [node("a", json!({"disk": "ssd"})), node("b", json!({}))];
    cluster.create_all(nodes.into_iter().chain(volumes())).await?;
    let probed = cluster.list(&format!("/api/v1/nodes/{PROBE}")).await?;
    assert!(probed.is_empty(), "{probed:?}");

    let settings = json!({
        "capacity": "Warn", "autoscaler": {"karpenter": true}, "highAvailability": true, "tolerations": {"deny": ["sku"]},
    });
    let _policy = cluster.install_without_rbac(&settings).await?;
    let sandboxed = app("web").spec(json!({"runtimeClassName": "sandbox"})).replicas("Deployment", 1);
    assert_warned(&cluster.dry_run(&sandboxed).await?, "RuntimeClasses");
    let member = app("member").replicas("StatefulSet", 1);
    assert_warned(&cluster.create(&member).await?, "RBAC must let the policy server's service account");
    assert_eq!(cluster.placement(&member).await?.pending(), 0);

    let claim =
        json!({"metadata": {"name": "data"}, "spec": merged(volumes()[1]["spec"].take(), json!({"volumeName": null}))});
    let workload = app("db").one_per_node().replicas("StatefulSet", 4);
    let workload = &merged(workload, json!({"spec": {"volumeClaimTemplates": [claim]}}));
    // A new right takes a moment to come into effect.
    let comes_to_say = async |workload: &Value, words: &str| {
        eventually(|| async {
            let reply = cluster.dry_run(workload).await?;
            assert_eq!(reply.refusal(), None);
            ensure!(reply.warnings.iter().any(|it| it.contains(words)), "expected {words:?} in {reply:?}");
            Ok(())
        })
        .await
    };
    grant(cluster, &["nodes"]).await?;
    comes_to_say(workload, "cannot read NodePools").await?;
    cluster.create(&node_pool_definition()).await?;
    comes_to_say(workload, "get, list and watch NodePools").await?;

    let mut rights = vec!["nodes"];
    for right in ["nodepools", "pods", "persistentvolumeclaims"] {
        rights.push(right);
        grant(cluster, &rights).await?;
        comes_to_say(workload, "2 of 4 replicas would stay Pending").await?;
    }
    let pair = &merged(workload.clone(), json!({"spec": {"replicas": 2}}));
    assert_eq!(cluster.dry_run(pair).await?.accepted()?.warnings, [""; 0]);
    rights.push("persistentvolumes");
    grant(cluster, &rights).await?;
    comes_to_say(pair, "1 of 2 replicas would stay Pending: their bound volumes").await
}
