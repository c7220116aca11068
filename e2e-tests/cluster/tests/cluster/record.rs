//! The record lets a pod outlive the moment, and the settings, that it was made under.

use anyhow::Result;
use pod_placement_cluster_tests::ControlPlane;
use pod_placement_cluster_tests::objects::{app, node};
use pod_placement_model::meaning::{HOSTNAME, PREFERRED, RECORD, REQUIRED, ZONE};
use serde_json::{Value, json};

use crate::{assert_refused, assert_warned, until_bound};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn a_pod_manifest_applies_twice() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let settings =
        json!({"highAvailability": true, "nodes": {"require": {"pool": "a"}}, "tolerations": {"add": "spot"}});
    let _policies = (cluster.install(&settings).await?, cluster.install_twin(&settings).await?);

    for (name, way) in [("client", "--server-side=false"), ("server", "--server-side")] {
        let term = json!({"topologyKey": HOSTNAME, "labelSelector": {"matchLabels": {"app": name}}});
        let on_disk = json!({"nodeSelectorTerms": [{"matchExpressions": [{"key": "disk", "operator": "Exists"}]}]});
        let own = json!({
            "tolerations": [{"key": "own", "operator": "Exists"}],
            "affinity": {
                "podAntiAffinity": {PREFERRED: [{"weight": 1, "podAffinityTerm": term}]},
                "nodeAffinity": {REQUIRED: on_disk},
            },
        });
        let pod = app(name).spec(own).kind("Pod");
        cluster.kubectl(&["apply", way, "-f", "-"], &pod).await?;
        let stored = cluster.get(&pod).await?;
        assert!(stored["metadata"]["annotations"][RECORD].is_string());
        for _ in 0..2 {
            cluster.kubectl(&["apply", way, "-f", "-"], &pod).await?;
            assert_eq!(cluster.get(&pod).await?["spec"]["affinity"], stored["spec"]["affinity"]);
        }
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn a_daemon_set_follows_the_settings_to_another_pool() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    cluster.create_all(["old", "new"].map(|pool| node(pool, json!({"pool": pool})))).await?;
    let agent = app("agent").kind("DaemonSet");
    let before = cluster.install(&json!({"nodes": {"require": {"pool": "old"}}})).await?;
    assert_eq!(cluster.run(&agent).await?.nodes(), ["old"]);

    cluster.uninstall(before).await?;
    let _after = cluster.install(&json!({"nodes": {"require": {"pool": "new"}}})).await?;
    assert_warned(&cluster.set_image(&agent, "web:2").await?, "pods will move");
    assert_eq!(cluster.placement(&agent).await?.nodes(), ["new"]);
    assert_eq!(cluster.set_image(&agent, "web:3").await?.accepted()?.warnings, [""; 0]);
    assert_eq!(cluster.placement(&agent).await?.nodes(), ["new"]);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn a_daemon_sets_manifest_applies_again_under_stricter_settings() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    cluster.create(&node("n1", json!({"pool": "a"}))).await?;
    let named = json!({"nodeSelectorTerms": [{"matchExpressions": [{"key": HOSTNAME, "operator": "Exists"}]}]});
    let own =
        json!({"tolerations": [{"key": "own", "operator": "Exists"}], "affinity": {"nodeAffinity": {REQUIRED: named}}});
    let agent = app("agent").spec(own).kind("DaemonSet");
    let before = cluster.install(&json!({"nodes": {"require": {"pool": "a"}}, "tolerations": {"add": "spot"}})).await?;
    cluster.kubectl(&["apply", "-f", "-"], &agent).await?;

    cluster.uninstall(before).await?;
    let stricter = json!({"nodes": {"require": {"pool": "a", "disk": "ssd"}}});
    let _policies = (cluster.install(&stricter).await?, cluster.install_twin(&stricter).await?);
    for verb in ["apply", "replace"] {
        cluster.kubectl(&[verb, "-f", "-"], &agent).await?;
        assert_eq!(cluster.get(&agent).await?["metadata"]["generation"], 1);
    }
    assert_refused(&cluster.set_image(&agent, "web:2").await?, "would delete running DaemonSet pods");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn a_debug_copy_runs_under_hard_spread() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    cluster.create(&node("n1", json!({ZONE: "a"}))).await?;
    let settings = json!({
        "spread": [{"topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}],
        "antiAffinity": [{"topologyKey": "hostname", "type": "Required"}],
    });
    let _policies = (cluster.install(&settings).await?, cluster.install_twin(&settings).await?);
    let placed = cluster.run(&app("web").replicas("Deployment", 1)).await?;

    let original = placed.pods[0]["metadata"]["name"].as_str().unwrap_or_default();
    let debug = |copy, keeping| ["debug", original, "--image=tools:1", "--profile=general", "--copy-to", copy, keeping];
    // With the record the copy sheds the rules, and may share the original's node.
    cluster.kubectl(&debug("recorded", "--keep-annotations"), &Value::Null).await?;
    until_bound(&cluster, &app("recorded").kind("Pod")).await?;
    cluster.create(&node("n2", json!({ZONE: "a"}))).await?;
    cluster.kubectl(&debug("plain", "--keep-annotations=false"), &Value::Null).await?;
    until_bound(&cluster, &app("plain").kind("Pod")).await
}
