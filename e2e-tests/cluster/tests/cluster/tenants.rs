//! Nothing that a tenant can write reaches a protected node.

use anyhow::Result;
use pod_placement_cluster_tests::ControlPlane;
use pod_placement_cluster_tests::objects::{app, merged, node, tainted};
use pod_placement_model::meaning::{HOSTNAME, REQUIRED, items};
use serde_json::{Value, json};

use crate::assert_refused;

fn limits() -> Value {
    json!({"nodes": {"require": {"pool": "general"}}, "tolerations": {"deny": "pci"}})
}

/// One node is protected by its label alone, and one by its taint alone.
async fn add_nodes(cluster: &ControlPlane) -> Result<()> {
    let general = json!({"pool": "general"});
    cluster
        .create_all([
            node("general", general.clone()),
            node("labelled", json!({"pool": "pci"})),
            tainted(node("tainted", general), "pci", "yes"),
        ])
        .await
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn a_tenant_cannot_reach_a_protected_node() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    add_nodes(&cluster).await?;
    let wildcard = json!({"tolerations": [{"operator": "Exists"}], "nodeSelector": {HOSTNAME: "tainted"}});
    let pool = |name| json!({"matchExpressions": [{"key": "pool", "operator": "In", "values": [name]}]});
    let second_term = json!({"affinity": {"nodeAffinity": {
        REQUIRED: {"nodeSelectorTerms": [pool("general"), {"matchExpressions": [{"key": HOSTNAME, "operator": "Exists"}]}]},
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "preference": pool("pci")}],
    }}});
    let by_name = json!({"nodeName": "tainted"});
    // Each way in works until the policy is there.
    for (name, spec, reached) in
        [("wildcard", &wildcard, "tainted"), ("term", &second_term, "labelled"), ("name", &by_name, "tainted")]
    {
        assert_eq!(cluster.run(&app(name).spec(spec.clone()).kind("Pod")).await?.nodes(), [reached]);
    }
    let _policy = cluster.install(&limits()).await?;

    assert_eq!(cluster.run(&app("web").spec(second_term).replicas("Deployment", 4)).await?.nodes(), ["general"; 4]);
    let owned_by = |kind| json!({"metadata": {"ownerReferences": [{"apiVersion": "apps/v1", "kind": kind, "name": "x", "uid": "1", "controller": true}]}});
    let mirror = json!({"metadata": {"annotations": {"kubernetes.io/config.mirror": "x"}}});
    for (spec, words) in [(wildcard, "tolerations.deny"), (by_name, "allowNodeName")] {
        let intruder = app("intruder").spec(spec);
        for forgery in [json!({}), owned_by("DaemonSet"), mirror.clone()] {
            assert_refused(&cluster.dry_run(&merged(intruder.kind("Pod"), forgery)).await?, words);
        }
        assert_refused(&cluster.dry_run(&intruder.kind("DaemonSet")).await?, words);
        // A forged owner gets a ReplicaSet in, but not its pods.
        cluster.dry_run(&merged(intruder.replicas("ReplicaSet", 1), owned_by("Deployment"))).await?.accepted()?;
    }

    let waiting = app("waiting").spec(json!({"nodeSelector": {HOSTNAME: "tainted"}})).kind("Pod");
    let placed = cluster.run(&waiting).await?;
    let tolerations =
        [items(&placed.pods[0]["spec"]["tolerations"]), &[json!({"key": "pci", "operator": "Exists"})]].concat();
    assert_refused(
        &cluster.patch(&waiting, "", json!({"spec": {"tolerations": tolerations}})).await?,
        "tolerations.deny",
    );
    assert_eq!(cluster.placement(&waiting).await?.pending(), 1);

    let gated = app("gated").spec(json!({"schedulingGates": [{"name": "example.com/wait"}]})).kind("Pod");
    cluster.create(&gated).await?;
    assert_refused(
        &cluster.patch(&gated, "", json!({"spec": {"nodeSelector": {"pool": "pci"}}})).await?,
        "nodes.require",
    );
    let unpinned = cluster.patch(&gated, "", json!({"spec": {"affinity": null}})).await?.accepted()?;
    assert!(unpinned.body["spec"]["affinity"].is_object(), "the recorded rule comes back");
    cluster.patch(&gated, "", json!({"spec": {"schedulingGates": null}})).await?.accepted()?;
    assert_eq!(cluster.placement(&gated).await?.nodes(), ["general"]);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn neither_a_made_up_resource_nor_a_runtime_class_opens_a_taint() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let key = "example.com/pci";
    cluster.create(&tainted(node("tainted", json!({})), key, "yes")).await?;
    let toleration = json!({"key": key, "operator": "Exists", "effect": "NoSchedule"});
    let asking = |name, amount| {
        let container = json!({"name": "main", "image": "web:1", "resources": {"limits": {key: amount}}});
        app(name).spec(json!({"containers": [container], "tolerations": [toleration]})).kind("Pod")
    };
    // The scheduler's sum overflows, so it demands nothing.
    assert_eq!(cluster.run(&asking("before", "1e19")).await?.nodes(), ["tainted"]);
    let _policy = cluster.install(&json!({"tolerations": {"allow": []}})).await?;
    for amount in ["1e19", "100E", "0"] {
        assert_refused(&cluster.dry_run(&asking("intruder", amount)).await?, "tolerations.allow");
    }
    assert_eq!(cluster.run(&asking("honest", "1")).await?.pending(), 1);

    let class = json!({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "sandbox"}});
    cluster.create(&merged(class, json!({"handler": "sandbox", "scheduling": {"tolerations": [toleration]}}))).await?;
    let sandboxed = app("sandboxed").spec(json!({"runtimeClassName": "sandbox"}));
    assert_refused(&cluster.dry_run(&sandboxed.kind("Pod")).await?, "tolerations.allow");
    assert_refused(&cluster.dry_run(&sandboxed.replicas("Deployment", 1)).await?, r#"RuntimeClass "sandbox""#);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn the_mutating_and_validating_pair_agree() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    add_nodes(&cluster).await?;
    let settings = merged(
        limits(),
        json!({
            "spread": [{"topologyKey": "hostname", "whenUnsatisfiable": "DoNotSchedule"}, {"topologyKey": "zone"}],
            "antiAffinity": [{"topologyKey": "hostname", "type": "Required", "awayFrom": {"matchLabels": {"app": "db"}}}],
        }),
    );
    let _pair = (cluster.install(&settings).await?, cluster.install_twin(&settings).await?);

    // The API server merges these keys into the selector between the two instances.
    let own = json!({"topologyKey": HOSTNAME, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "nodeTaintsPolicy": "Honor",
                     "labelSelector": {}, "matchLabelKeys": ["app"]});
    for object in [
        app("pod").kind("Pod"),
        app("web").replicas("Deployment", 1),
        app("keys").spec(json!({"topologySpreadConstraints": [own]})).replicas("StatefulSet", 1),
        app("agent").kind("DaemonSet"),
        app("job").spec(json!({"restartPolicy": "Never"})).kind("Job"),
    ] {
        assert_eq!(cluster.run(&object).await?.nodes(), ["general"]);
    }

    // Only the twin sees what a later webhook adds.
    let _later = cluster.install(&json!({"tolerations": {"add": "pci"}})).await?;
    assert_refused(&cluster.dry_run(&app("late").kind("Pod")).await?, "policy.validating-0.example");
    Ok(())
}
