//! The policy never disturbs what is already running.

use anyhow::Result;
use pod_placement_cli::input;
use pod_placement_cluster_tests::objects::{app, merged, namespace, node, tainted};
use pod_placement_cluster_tests::{ControlPlane, eventually};
use pod_placement_e2e::corpus;
use pod_placement_harness::request::text;
use pod_placement_model::meaning::{NOT_READY, ZONE, items};
use serde_json::json;

use crate::{assert_refused, assert_warned};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn installing_restarts_nothing_and_blocks_no_deletion_or_scaling() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    cluster
        .create_all([node("general", json!({"pool": "general"})), tainted(node("gpu", json!({})), "sku", "gpu")])
        .await?;
    let anywhere = |name| app(name).spec(json!({"tolerations": [{"operator": "Exists"}]}));
    let held = merged(anywhere("held").kind("Pod"), json!({"metadata": {"finalizers": ["example.com/hold"]}}));
    let objects = [
        app("fine").replicas("Deployment", 2),
        anywhere("web").replicas("Deployment", 3),
        anywhere("db").replicas("StatefulSet", 2),
        anywhere("agent").kind("DaemonSet"),
        held,
    ];
    let mut before = Vec::new();
    for object in &objects {
        before.push(cluster.run(object).await?);
    }

    let settings = json!({
        "highAvailability": true, "capacity": "Deny", "nodes": {"require": {"pool": "general"}},
        "tolerations": {"add": "spot", "deny": "sku"},
    });
    let _policies = (cluster.install(&settings).await?, cluster.install_twin(&settings).await?);
    for (object, before) in objects.iter().zip(&before) {
        cluster.patch(object, "", json!({"metadata": {"annotations": {"touched": "yes"}}})).await?.accepted()?;
        assert_eq!(cluster.placement(object).await?.uids(), before.uids());
    }

    let [fine, web, db, agent, held] = &objects;
    for (workload, subresource, replicas) in [(fine, "/scale", 4), (fine, "", 5), (web, "", 1), (db, "/scale", 1)] {
        cluster.patch(workload, subresource, json!({"spec": {"replicas": replicas}})).await?.accepted()?;
        assert_eq!(cluster.placement(workload).await?.nodes().len(), replicas);
    }
    // The controller may still replace a pod of a DaemonSet that the policy would refuse today.
    cluster.delete(&before[3].pods[0]).await?;
    eventually(|| async {
        anyhow::ensure!(cluster.placement(agent).await?.uids() != before[3].uids(), "the pod is not yet replaced");
        Ok(())
    })
    .await?;
    assert_eq!(cluster.placement(agent).await?.nodes(), ["general", "gpu"]);

    cluster.delete(held).await?;
    cluster.patch(held, "", json!({"metadata": {"finalizers": null}})).await?.accepted()?;
    for workload in [fine, web, db, agent] {
        cluster.remove(workload).await?;
    }
    assert_eq!(cluster.list("/api/v1/pods").await?.len(), 0);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn an_image_bump_never_removes_a_daemon_sets_pods() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    cluster.create_all([node("general", json!({"pool": "general"})), node("other", json!({}))]).await?;
    let (agent, elsewhere) = (app("agent").kind("DaemonSet"), app("agent").within("warned").kind("DaemonSet"));
    cluster.create(&namespace("warned", json!({}))).await?;
    let running = cluster.run(&agent).await?;
    cluster.run(&elsewhere).await?;

    let warned = json!({"match": {"namespaces": "warned"}, "onViolation": "Warn"});
    let _policy = cluster.install(&json!({"nodes": {"require": {"pool": "general"}}, "overrides": [warned]})).await?;
    assert_refused(&cluster.set_image(&agent, "web:2").await?, "would delete running DaemonSet pods");
    assert_eq!(cluster.placement(&agent).await?.uids(), running.uids());
    assert_warned(&cluster.set_image(&elsewhere, "web:2").await?, "would delete running DaemonSet pods");
    assert_eq!(cluster.placement(&elsewhere).await?.nodes(), ["general", "other"]);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn a_rollout_that_is_warned_of_does_deadlock() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    cluster.create_all(["n1", "n2"].map(|name| node(name, json!({})))).await?;
    let _policy = cluster.install(&json!({"capacity": "Warn"})).await?;
    let web = app("web").one_per_node().replicas("Deployment", 2);
    cluster.run(&web).await?;

    assert_warned(&cluster.set_image(&web, "web:2").await?, "deadlock");
    eventually(|| async {
        let pods = cluster.pods_of(&web).await?;
        let stuck = pods.iter().filter(|pod| pod["status"]["conditions"][0]["reason"] == "Unschedulable").count();
        anyhow::ensure!((pods.len(), stuck) == (3, 1), "the new pod is not stuck");
        Ok(())
    })
    .await?;
    // The mend that the warning gives.
    cluster
        .patch(&web, "", json!({"spec": {"strategy": {"rollingUpdate": {"maxUnavailable": 1}}}}))
        .await?
        .accepted()?;
    assert_eq!(cluster.placement(&web).await?.nodes(), ["n1", "n2"]);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn faster_failover_replaces_the_api_servers_own_toleration() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let entry = json!({"key": NOT_READY, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 30});
    let _policy = cluster.install(&json!({"tolerations": {"add": [entry]}})).await?;
    let pod = cluster.create(&app("web").kind("Pod")).await?.body;
    let on_key: Vec<_> = items(&pod["spec"]["tolerations"]).iter().filter(|each| each["key"] == NOT_READY).collect();
    assert_eq!(on_key, [&entry]);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn every_workload_in_the_corpus_gets_its_pods_admitted() -> Result<()> {
    let Some(folder) = corpus() else { return Ok(()) };
    let cluster = ControlPlane::start().await?;
    let settings = json!({
        "highAvailability": true, "capacity": "Deny", "tolerations": {"add": "sku=gpu:NoSchedule"},
        "nodes": {"require": {"pool": "general"}, "prefer": {"disk": "ssd"}},
    });
    let labels = |zone| json!({"pool": "general", "kubernetes.io/os": "linux", ZONE: zone});
    cluster.create_all(["a", "b", "c"].map(|zone| tainted(node(zone, labels(zone)), "sku", "gpu"))).await?;
    cluster
        .create_all([node("other", json!({"kubernetes.io/os": "linux"})), namespace("monitoring", json!({}))])
        .await?;
    let _policies = (cluster.install(&settings).await?, cluster.install_twin(&settings).await?);

    let mut workloads = Vec::new();
    for object in input::Input::read(&[folder], "default")?
        .manifests
        .iter()
        .flat_map(input::Manifest::value)
        .filter(|each| each["spec"]["template"].is_object())
    {
        let workload = merged(json!({"metadata": {"namespace": "default"}}), object);
        cluster.create(&workload).await?;
        workloads.push(workload);
    }
    assert!(!workloads.is_empty());
    for workload in &workloads {
        let (placed, name) = (cluster.placement(workload).await?, text(&workload["metadata"]["name"]));
        assert!(
            !placed.pods.is_empty() && placed.pending() == 0 && !placed.nodes().contains(&"other"),
            "{name}: {:?}",
            placed.nodes()
        );
    }
    println!("{} workloads placed", workloads.len());
    Ok(())
}
