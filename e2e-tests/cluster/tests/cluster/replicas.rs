//! The examples that give rules to one replica, or let a team choose, through a workload's whole life.

use anyhow::Result;
use pod_placement_cluster_tests::objects::{app, merged, node, tainted};
use pod_placement_cluster_tests::{ControlPlane, Placement};
use pod_placement_e2e::yaml_file;
use pod_placement_harness::request::text;
use pod_placement_model::meaning::{RECORD, ZONE};
use serde_json::{Value, json};

use crate::{assert_refused, by_initial};

const CAPACITY_TYPE: &str = "karpenter.sh/capacity-type";

/// The zone of each pod, in order of name.
fn zones(placement: &Placement) -> String {
    let mut pods: Vec<_> =
        placement.pods.iter().map(|pod| (text(&pod["metadata"]["name"]), text(&pod["spec"]["nodeName"]))).collect();
    pods.sort_unstable();
    pods.iter().map(|(_, node)| &node[..1]).collect()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn ordinals_stay_in_their_zones() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let settings = yaml_file("examples/zone-per-ordinal.yaml")?;
    let _policies = (cluster.install(&settings).await?, cluster.install_twin(&settings).await?);
    cluster.create_all(["a1", "a2", "b1", "c1"].map(|name| node(name, json!({ZONE: name[..1]})))).await?;

    let db = app("db").replicas("StatefulSet", 3);
    let placed = cluster.run(&db).await?;
    assert_eq!(zones(&placed), "abc");
    assert_eq!(zones(&cluster.evict(&db, &placed.pods).await?), "abc");
    assert_eq!(zones(&cluster.scale(&db, 5).await?), "abcab");
    assert_eq!(zones(&cluster.scale(&db, 2).await?), "ab");
    assert_eq!(zones(&cluster.roll_out(&db, "web:2").await?), "ab");
    Ok(())
}

fn in_the_floor(placement: &Placement) -> Vec<Value> {
    let is_marked = |pod: &&Value| text(&pod["metadata"]["annotations"][RECORD]).contains("early replica");
    placement.pods.iter().filter(is_marked).cloned().collect()
}

#[track_caller]
fn assert_floor_holds(placement: &Placement, after: &str) {
    let (floor, on_demand) = (in_the_floor(placement).len(), by_initial(placement).get("d").copied().unwrap_or(0));
    println!("after {after}: {on_demand} of {} on demand", placement.pods.len());
    assert!((2..=4).contains(&floor) && on_demand == floor && placement.pending() == 0, "{floor} in the floor");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn the_on_demand_floor_holds() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let settings = yaml_file("examples/on-demand-floor.yaml")?;
    let _policies = (cluster.install(&settings).await?, cluster.install_twin(&settings).await?);
    let kind = |name: &str| json!({CAPACITY_TYPE: if name.starts_with('d') { "on-demand" } else { "spot" }});
    cluster.create_all(["d1", "d2", "s1", "s2", "s3"].map(|name| node(name, kind(name)))).await?;

    let web = app("web").replicas("Deployment", 0);
    cluster.run(&web).await?;
    let placed = cluster.scale(&web, 30).await?;
    assert_floor_holds(&placed, "a burst");
    assert_floor_holds(&cluster.evict(&web, &in_the_floor(&placed)).await?, "an eviction");
    assert_floor_holds(&cluster.roll_out(&web, "web:2").await?, "a rollout");
    assert_floor_holds(&cluster.scale(&web, 3).await?, "a scale-down");

    assert_eq!(zones(&cluster.run(&app("db").replicas("StatefulSet", 4)).await?), "ddss");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn a_team_gets_what_it_opts_in_to_and_no_more() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let settings = yaml_file("examples/team-opt-ins.yaml")?;
    let _policies = (cluster.install(&settings).await?, cluster.install_twin(&settings).await?);
    cluster.create_all(["a1", "a2", "a3"].map(|name| node(name, json!({ZONE: "a"})))).await?;
    cluster.create(&tainted(node("spot", json!({ZONE: "b", CAPACITY_TYPE: "spot"})), "spot", "")).await?;
    cluster.create(&node("b1", json!({ZONE: "b"}))).await?;
    let opting = |name, annotations: Value, spec: Value| {
        merged(
            app(name).spec(spec).replicas("Deployment", 4),
            json!({"spec": {"template": {"metadata": {"annotations": annotations}}}}),
        )
    };
    let (hard, spot) = (json!({"example.com/spread": "hard"}), json!({"example.com/capacity": "spot"}));

    assert!(!cluster.run(&opting("plain", json!({}), json!({}))).await?.nodes().contains(&"spot"));
    assert_eq!(cluster.run(&opting("cheap", spot.clone(), json!({}))).await?.nodes(), ["spot"; 4]);
    // Hard spread leaves a replica Pending sooner than crowd a zone.
    let strict = merged(opting("strict", hard, json!({})), app("strict").one_per_node().replicas("Deployment", 4));
    let placed = cluster.run(&strict).await?;
    assert_eq!((by_initial(&placed), placed.pending()), ([("a", 2), ("b", 1)].into(), 1));

    let tolerating = |key| json!({"tolerations": [{"key": key, "operator": "Exists", "effect": "NoSchedule"}]});
    assert_refused(&cluster.dry_run(&opting("unasked", json!({}), tolerating("spot"))).await?, "tolerations.allow");
    assert_refused(&cluster.dry_run(&opting("greedy", spot, tolerating("gpu"))).await?, "tolerations.allow");
    Ok(())
}
