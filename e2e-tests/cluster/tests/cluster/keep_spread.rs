//! `keepSpread`: which pods a scale-down leaves, and that ranking never keeps a pod from its node.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures::future::try_join_all;
use pod_placement_cluster_tests::objects::{app, merged, namespace, node};
use pod_placement_cluster_tests::{ControlPlane, Placement, Webhook, eventually};
use pod_placement_core::kubernetes::names::{DELETION_COST, ZONE};
use pod_placement_core::rules::scale_down::RANK;
use pod_placement_e2e::{yaml_documents, yaml_file};
use pod_placement_harness::request::text;
use serde_json::{Value, json};

use crate::by_initial;

/// A node's zone is the first letter of its name.
const NODES: [&str; 6] = ["a1", "a2", "b1", "b2", "c1", "c2"];
const HOURS: Duration = Duration::from_secs(3 * 60 * 60);

async fn three_zones(flags: &[&str]) -> Result<ControlPlane> {
    let cluster = ControlPlane::with_flags(flags).await?;
    cluster.create_all(NODES.map(|name| node(name, json!({ZONE: name[..1]})))).await?;
    Ok(cluster)
}

async fn install_high_availability(cluster: &ControlPlane) -> Result<[Webhook; 2]> {
    let settings = json!({"highAvailability": true});
    Ok([cluster.install(&settings).await?, cluster.install_keep_spread(&settings).await?])
}

/// With `failurePolicy: Fail`, so that a bound pod shows that the policy answered, and in time.
async fn install_for_bindings(cluster: &ControlPlane) -> Result<Webhook> {
    let spec = merged(yaml_file("deploy/keep-spread.yaml")?["spec"].take(), json!({"failurePolicy": "Fail"}));
    cluster.register(&spec, &json!({"keepSpread": true})).await
}

/// One pod at a time, so that each sees where the last went and its rank is certain.
async fn grow(cluster: &ControlPlane, workload: &Value, replicas: usize) -> Result<Placement> {
    let mut placed = cluster.placement(workload).await?;
    while placed.pods.len() < replicas {
        placed = cluster.scale(workload, placed.pods.len() + 1).await?;
    }
    Ok(placed)
}

/// Hours later, so that the ReplicaSet does not just remove the newest pods.
async fn shrink(cluster: &ControlPlane, workload: &Value, replicas: usize) -> Result<Placement> {
    cluster.age(&cluster.placement(workload).await?.pods, HOURS).await?;
    cluster.scale(workload, replicas).await
}

async fn assert_shrinks_evenly(cluster: &ControlPlane, workload: &Value, replicas: usize) -> Result<Placement> {
    let before = cluster.placement(workload).await?;
    let left = shrink(cluster, workload, replicas).await?;
    let ranks: Vec<_> = before.pods.iter().map(|pod| text(&pod["metadata"]["annotations"][RANK])).collect();
    let zones = Vec::from_iter(by_initial(&left).into_values());
    assert_eq!(zones, [replicas / 3; 3], "{} had {ranks:?}", workload["metadata"]["name"]);
    Ok(left)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn scale_down_leaves_the_zones_even() -> Result<()> {
    let cluster = three_zones(&[]).await?;
    let _policies = install_high_availability(&cluster).await?;

    let cycles = app("cycles").replicas("Deployment", 1);
    cluster.run(&cycles).await?;
    for (peak, usual) in [(11, 3), (14, 6), (10, 3)] {
        grow(&cluster, &cycles, peak).await?;
        let left = assert_shrinks_evenly(&cluster, &cycles, usual).await?;
        assert_eq!(left.count_by(|node| node).len(), usual, "two replicas share a node");
    }

    let one_by_one = json!({"spec": {"strategy": {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}}});
    let rolled = merged(app("rolled").replicas("Deployment", 12), one_by_one);
    cluster.run(&rolled).await?;
    cluster.roll_out(&rolled, "web:2").await?;
    assert_shrinks_evenly(&cluster, &rolled, 3).await?;

    let evicted = app("evicted").replicas("Deployment", 1);
    cluster.run(&evicted).await?;
    let mut pods = grow(&cluster, &evicted, 12).await?.pods;
    pods.retain(|pod| text(&pod["metadata"]["annotations"][RANK]) == "0 in zone a");
    cluster.evict(&evicted, &pods[..1]).await?;
    assert_shrinks_evenly(&cluster, &evicted, 3).await.map(drop)
}

/// Each zone has as many replicas as nodes, so the replacement must share one.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn after_a_drain_scale_down_leaves_no_two_replicas_on_a_node() -> Result<()> {
    let cluster = three_zones(&[]).await?;
    cluster.create_all(["a3", "b3", "c3"].map(|name| node(name, json!({ZONE: name[..1]})))).await?;
    let _policies = install_high_availability(&cluster).await?;
    let web = app("web").replicas("Deployment", 1);
    cluster.run(&web).await?;
    let pods = grow(&cluster, &web, 9).await?.pods;
    let ranked = |rank| pods.iter().find(|pod| pod["metadata"]["annotations"][RANK] == format!("{rank} in zone a"));
    let [first, last] = [0, 2].map(|rank| ranked(rank).expect("each zone has three").clone());

    // That leaves it only the node of the zone's second pod.
    for pod in [&first, &last] {
        let cordoned = json!({"spec": {"unschedulable": true}});
        cluster.patch(&node(text(&pod["spec"]["nodeName"]), json!({})), "", cordoned).await?.accepted()?;
    }
    assert_eq!(cluster.evict(&web, &[first]).await?.count_by(|node| node).len(), 8);
    assert_eq!(shrink(&cluster, &web, 6).await?.count_by(|node| node).len(), 6);
    Ok(())
}

/// Bindings in a burst race each other, so a rank can be one off. The benchmark counts how often that matters.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn most_bursts_shrink_evenly() -> Result<()> {
    let cluster = three_zones(&[]).await?;
    let _policies = install_high_availability(&cluster).await?;
    let mut even = 0;
    for trial in 0..10 {
        let burst = app(&format!("burst-{trial}")).replicas("Deployment", 24);
        assert_eq!(cluster.run(&burst).await?.deletion_costs().len(), 24);
        even += usize::from(by_initial(&shrink(&cluster, &burst, 9).await?).into_values().eq([3; 3]));
        cluster.remove(&burst).await?;
    }
    println!("{even} of 10 bursts shrank evenly");
    assert!(even >= 5);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn each_replica_set_of_an_argo_rollout_stays_even() -> Result<()> {
    let cluster = three_zones(&[]).await?;
    let _policies = install_high_availability(&cluster).await?;
    let owner =
        json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "name": "web", "uid": "1", "controller": true});
    let revisions = ["stable", "canary"].map(|hash| {
        let replica_set = app("web").labels(json!({"rollouts-pod-template-hash": hash})).replicas("ReplicaSet", 1);
        merged(replica_set, json!({"metadata": {"name": format!("web-{hash}"), "ownerReferences": [owner]}}))
    });
    cluster.create_all(revisions.clone()).await?;
    try_join_all(revisions.iter().map(|revision| grow(&cluster, revision, 10))).await?;
    try_join_all(revisions.iter().map(|revision| assert_shrinks_evenly(&cluster, revision, 3))).await.map(drop)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn pods_older_than_the_policy_count_in_their_zones() -> Result<()> {
    let cluster = three_zones(&[]).await?;
    let peers = json!({"matchLabels": {"app": "web"}});
    let even = json!({"topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": peers});
    let web = app("web").spec(json!({"topologySpreadConstraints": [even]})).replicas("Deployment", 4);
    let older = cluster.run(&web).await?;

    let _policies = install_high_availability(&cluster).await?;
    assert_eq!(grow(&cluster, &web, 15).await?.deletion_costs().len(), 11);
    let left = assert_shrinks_evenly(&cluster, &web, 6).await?;
    assert!(left.uids().is_superset(&older.uids()));
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn both_ways_to_bind_give_a_cost_and_keep_one_that_is_there() -> Result<()> {
    let cluster = three_zones(&[]).await?;
    cluster.grant_rbac().await?;
    let _policy = install_for_bindings(&cluster).await?;
    let web = app("web").spec(json!({"schedulerName": "by-hand"})).replicas("ReplicaSet", 4);
    cluster.create(&web).await?;
    let mut pods: [Value; 4] = eventually(|| async {
        cluster.pods_of(&web).await?.try_into().map_err(|pods| anyhow!("not four pods: {pods:?}"))
    })
    .await?;
    // Ranking expects a scheduler to take pods in the order of their creation.
    pods.sort_by_key(|pod| text(&pod["metadata"]["resourceVersion"]).parse::<u64>().ok());
    let [first, second, with_cost, given_cost] = pods.each_ref().map(|pod| text(&pod["metadata"]["name"]));

    let own = json!({DELETION_COST: "77"});
    let path = |rest: &str| format!("/api/v1/namespaces/default/{rest}");
    let annotated = json!({"metadata": {"annotations": own}});
    cluster.send("PATCH", &path(&format!("pods/{with_cost}")), &annotated).await?.accepted()?;
    for (pod, node, through, annotations) in [
        (first, "a1", format!("pods/{first}/binding").as_str(), &Value::Null),
        (second, "b1", "bindings", &Value::Null),
        (with_cost, "c1", "bindings", &Value::Null),
        (given_cost, "c2", "bindings", &own),
    ] {
        let binding = json!({"metadata": {"name": pod, "annotations": annotations}, "target": {"name": node}});
        cluster.send("POST", &path(through), &binding).await?.accepted()?;
    }

    let placed = cluster.placement(&web).await?;
    assert!(matches!(placed.deletion_costs()[..], [77, 77, 1..10, 1..10]), "{:?}", placed.deletion_costs());
    let mut ranks: Vec<_> =
        placed.pods.iter().filter_map(|pod| pod["metadata"]["annotations"][RANK].as_str()).collect();
    ranks.sort_unstable();
    assert_eq!(ranks, ["0 in zone a", "0 in zone b"]);
    Ok(())
}

/// Kubewarden never stops the watch that a list starts.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn pods_are_listed_only_where_there_can_be_siblings() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [policy, log] = ["policy.json", "audit.log"].map(|name| folder.path().join(name));
    let lists = json!({"level": "Metadata", "verbs": ["list", "watch"], "users": ["system:serviceaccount:kubewarden:policy-server"]});
    std::fs::write(&policy, json!({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [lists]}).to_string())?;
    let flags = [format!("--audit-policy-file={}", policy.display()), format!("--audit-log-path={}", log.display())];
    let cluster = three_zones(&[&flags[0], &flags[1]]).await?;
    cluster.create(&namespace("siblings", json!({}))).await?;
    cluster.grant_rbac().await?;
    let _policy = install_for_bindings(&cluster).await?;

    let workloads = [
        app("job").spec(json!({"restartPolicy": "Never"})).kind("Job"),
        app("bare").kind("Pod"),
        app("single").replicas("Deployment", 1),
        app("members").replicas("StatefulSet", 2),
        app("agent").kind("DaemonSet"),
        app("pair").within("siblings").replicas("Deployment", 2),
    ];
    try_join_all(workloads.iter().map(|workload| cluster.run(workload))).await?;

    let events = std::fs::read_to_string(log)?;
    let events: Vec<Value> = events.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let listed = events.iter().map(|event| ["namespace", "resource"].map(|field| text(&event["objectRef"][field])));
    assert_eq!(BTreeSet::from_iter(listed), [["siblings", "pods"]].into());
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn without_the_right_to_read_pods_or_nodes_pods_bind_with_no_cost() -> Result<()> {
    let cluster = three_zones(&[]).await?;
    cluster.grant_rbac().await?;
    let _policy = install_for_bindings(&cluster).await?;
    let role = &yaml_documents("deploy/rbac.yaml")?[0];
    let may = |verbs: &[&str], resources: &[&str]| json!({"apiGroups": ["*"], "verbs": verbs, "resources": resources});

    for (name, rule) in [
        ("no-nodes", may(&["get", "list", "watch"], &["pods", "replicasets"])),
        ("no-pods", may(&["get", "list", "watch"], &["nodes", "replicasets"])),
        ("no-list", may(&["get"], &["nodes", "pods", "replicasets"])),
    ] {
        cluster.patch(role, "", json!({"rules": [rule]})).await?.accepted()?;
        let placed = cluster.run(&app(name).replicas("Deployment", 3)).await?;
        assert_eq!((placed.nodes().len(), placed.deletion_costs()), (3, vec![]), "{name}");
    }
    // The last of those rights are enough for a pod that has no siblings.
    assert_eq!(cluster.run(&app("single").replicas("Deployment", 1)).await?.deletion_costs().len(), 1);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn in_a_namespace_too_large_to_rank_pods_bind_with_no_cost() -> Result<()> {
    let cluster = three_zones(&[]).await?;
    cluster.create(&namespace("large", json!({}))).await?;
    let padding = json!({"metadata": {"annotations": {"padding": "x".repeat(250_000)}}});
    let bulky = |index| app(&format!("bulky-{index}")).within("large").spec(json!({"nodeName": "a1"})).kind("Pod");
    cluster.create_all((0..40).map(|index| merged(bulky(index), padding.clone()))).await?;
    cluster.grant_rbac().await?;
    let _policy = install_for_bindings(&cluster).await?;

    for (namespace, costs) in [("large", 0), ("default", 2)] {
        let placed = cluster.run(&app("web").within(namespace).replicas("Deployment", 2)).await?;
        assert_eq!((placed.nodes().len(), placed.deletion_costs().len()), (2, costs), "{namespace}");
    }
    Ok(())
}
