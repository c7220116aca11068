//! Each file in `examples/` does what its first line says.

use anyhow::Result;
use pod_placement_cluster_tests::ControlPlane;
use pod_placement_cluster_tests::objects::{app, merged, namespace, node, tainted};
use pod_placement_e2e::{in_repository, yaml_documents, yaml_file};
use pod_placement_model::meaning::{HOSTNAME, ZONE};
use serde_json::json;

use crate::{assert_refused, assert_warned, by_initial};

#[test]
fn every_example_has_a_scenario() -> Result<()> {
    for entry in std::fs::read_dir(in_repository("examples"))? {
        let (name, scenarios) =
            (entry?.file_name().display().to_string(), [include_str!("examples.rs"), include_str!("replicas.rs")]);
        let has_scenario = scenarios.iter().any(|source| source.contains(&format!("\"examples/{name}")));
        assert!(has_scenario || !name.ends_with(".yaml"), "{name} has no scenario");
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn custom_zone_key_spreads_over_rooms() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let _policy = cluster.install(&yaml_file("examples/custom-zone-key.yaml")?).await?;
    let names = ["a1", "a2", "a3", "a4", "b1", "b2"];
    cluster.create_all(names.map(|name| node(name, json!({"example.com/room": name[..1]})))).await?;

    let web = cluster.run(&app("web").replicas("Deployment", 6)).await?;
    assert_eq!(by_initial(&web), [("a", 3), ("b", 3)].into());
    assert_eq!(web.count_by(|node| node).len(), 5);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn one_replica_per_node_rolls_out_on_as_many_nodes_as_replicas() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let _policy = cluster.install(&yaml_file("examples/one-replica-per-node.yaml")?).await?;
    cluster.create_all(["n1", "n2", "n3"].map(|name| node(name, json!({})))).await?;

    for kind in ["Deployment", "StatefulSet"] {
        let workload = app(&kind.to_lowercase()).replicas(kind, 3);
        assert_eq!(cluster.run(&workload).await?.nodes(), ["n1", "n2", "n3"]);
        assert_eq!(cluster.roll_out(&workload, "web:2").await?.nodes(), ["n1", "n2", "n3"]);
    }
    assert_eq!(cluster.run(&app("crowd").replicas("Deployment", 4)).await?.pending(), 1);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn gateway_stays_in_its_rack_and_off_its_data_nodes() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let _policy = cluster.install(&yaml_file("examples/gateway-off-data-nodes.yaml")?).await?;
    let nodes = [("data", "east", "r1"), ("free", "east", "r1"), ("other-rack", "east", "r2"), ("west", "west", "r1")];
    let labels = |datacenter, rack| json!({"example.com/datacenter": datacenter, "example.com/rack": rack});
    cluster.create_all(nodes.map(|(name, datacenter, rack)| node(name, labels(datacenter, rack)))).await?;

    let on = |node| json!({"nodeSelector": {HOSTNAME: node}});
    let in_rack = |name, rack| app(name).labels(json!({"datacenter": "east", "rack": rack}));
    cluster.run(&in_rack("store", "r1").spec(on("data")).kind("Pod")).await?;
    assert_eq!(cluster.run(&in_rack("gateway", "r1").replicas("Deployment", 4)).await?.nodes(), ["free"; 4]);
    let second = in_rack("second", "r2").labels(json!({"app": "gateway"}));
    assert_eq!(cluster.run(&second.replicas("Deployment", 2)).await?.nodes(), ["other-rack"; 2]);
    assert_warned(&cluster.dry_run(&app("store").replicas("StatefulSet", 1)).await?, "without the label");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn image_puller_reaches_tainted_nodes_and_stays_through_an_image_bump() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let _policy = cluster.install(&yaml_file("examples/image-puller-on-gpu-nodes.yaml")?).await?;
    cluster.create_all(["gpu1", "gpu2"].map(|name| tainted(node(name, json!({"pool": "gpu"})), "sku", "gpu"))).await?;
    cluster.create(&node("plain", json!({}))).await?;

    let puller = app("image-puller").kind("DaemonSet");
    assert_eq!(cluster.run(&puller).await?.nodes(), ["gpu1", "gpu2"]);
    assert_eq!(cluster.roll_out(&puller, "web:2").await?.nodes(), ["gpu1", "gpu2"]);
    assert_eq!(cluster.run(&app("other").kind("DaemonSet")).await?.nodes(), ["plain"]);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn tenant_pools_keep_teams_apart_and_let_agents_everywhere() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let _policy = cluster.install(&yaml_file("examples/tenant-pools.yaml")?).await?;
    cluster.create(&node("general", json!({"pool": "general"}))).await?;
    cluster.create(&node("spare", json!({}))).await?;
    cluster.create(&tainted(node("payments", json!({"pool": "payments"})), "pool", "payments")).await?;
    cluster
        .create_all([namespace("till", json!({"labels": {"team": "payments"}})), namespace("monitoring", json!({}))])
        .await?;

    assert_eq!(cluster.run(&app("web").replicas("Deployment", 3)).await?.nodes(), ["general"; 3]);
    assert_eq!(cluster.run(&app("web").within("till").replicas("Deployment", 3)).await?.nodes(), ["payments"; 3]);
    let agent = app("agent").spec(json!({"tolerations": [{"operator": "Exists"}]}));
    assert_refused(&cluster.dry_run(&agent.kind("DaemonSet")).await?, "tolerations.allow");
    assert_eq!(
        cluster.run(&agent.within("monitoring").kind("DaemonSet")).await?.nodes(),
        ["general", "payments", "spare"]
    );
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn prefer_spot_falls_back_to_on_demand() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let _policy = cluster.install(&yaml_file("examples/prefer-spot.yaml")?).await?;
    let capacity = |kind| json!({"karpenter.sh/capacity-type": kind});
    cluster
        .create_all([node("on-demand", capacity("on-demand")), tainted(node("spot", capacity("spot")), "spot", "")])
        .await?;

    assert_eq!(cluster.run(&app("web").replicas("Deployment", 3)).await?.nodes(), ["spot"; 3]);
    assert_eq!(cluster.run(&app("db").replicas("StatefulSet", 2)).await?.nodes(), ["on-demand"; 2]);
    assert_eq!(
        cluster.run(&app("pair").one_per_node().replicas("Deployment", 2)).await?.nodes(),
        ["on-demand", "spot"]
    );
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn audit_only_warns_and_changes_nothing() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let _policy = cluster.install(&yaml_file("examples/audit-only.yaml")?).await?;
    cluster.create(&tainted(node("control", json!({})), "node-role.kubernetes.io/control-plane", "")).await?;

    let web = app("web").spec(json!({"tolerations": [{"operator": "Exists"}]})).replicas("Deployment", 2);
    let reply = cluster.create(&web).await?;
    assert_warned(&reply, "tolerations.deny");
    assert_warned(&reply, ZONE);
    let placed = cluster.placement(&web).await?;
    assert_eq!(placed.nodes(), ["control"; 2]);
    assert_eq!(placed.pods[0]["spec"].get("topologySpreadConstraints"), None);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn capacity_foretells_pending_replicas() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    cluster.create_all([node("n1", json!({})), namespace("databases", json!({}))]).await?;
    let _policy = cluster.install_without_rbac(&yaml_file("examples/capacity.yaml")?).await?;
    let kafka = app("kafka").one_per_node();
    let brokers = merged(kafka.replicas("StatefulSet", 3), json!({"spec": {"podManagementPolicy": "Parallel"}}));
    assert_warned(&cluster.dry_run(&brokers).await?, "RBAC");

    cluster.grant_rbac().await?;
    cluster.run(&app("let-rbac-settle").kind("Pod")).await?;
    assert_warned(&cluster.create(&brokers).await?, "2 of 3 replicas would stay Pending");
    assert_eq!(cluster.placement(&brokers).await?.pending(), 2);
    assert_warned(&cluster.patch(&brokers, "/scale", json!({"spec": {"replicas": 5}})).await?, "4 of 5 replicas");
    assert_eq!(cluster.placement(&brokers).await?.pending(), 4);
    assert_refused(&cluster.dry_run(&kafka.within("databases").replicas("StatefulSet", 3)).await?, "2 of 3 replicas");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn demo_does_on_a_cluster_what_it_shows() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    cluster
        .create_all(
            yaml_documents("examples/manifests/nodes.yaml")?
                .into_iter()
                .map(|given| merged(node("", json!({})), given)),
        )
        .await?;
    cluster.create(&namespace("shop", json!({}))).await?;
    let _policy = cluster.install(&yaml_file("examples/demo.yaml")?).await?;
    let [web, train, kafka, anywhere] = &yaml_documents("examples/manifests/shop.yaml")?[..] else {
        panic!("four workloads")
    };

    assert_eq!(cluster.run(web).await?.nodes(), ["general-a", "general-a", "general-b", "general-b"]);
    assert_eq!(cluster.placement(&cluster.create(train).await?.body).await?.nodes(), ["gpu-a"]);
    assert_warned(&cluster.create(kafka).await?, "1 of 3 replicas would stay Pending");
    assert_eq!(cluster.placement(kafka).await?.pending(), 1);
    assert_refused(&cluster.dry_run(anywhere).await?, "tolerations.deny");
    Ok(())
}
