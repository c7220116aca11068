//! Cases where a plain reading of the settings would leave a pod worse off.

use anyhow::Result;
use pod_placement_cluster_tests::ControlPlane;
use pod_placement_cluster_tests::objects::{app, merged, node};
use pod_placement_e2e::yaml_file;
use pod_placement_model::meaning::{PREFERRED, ZONE};
use serde_json::json;

use crate::{by_initial, until_bound};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn one_per_node_parts_the_members_and_strands_no_one_else() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let _policy = cluster.install(&yaml_file("examples/one-replica-per-node.yaml")?).await?;
    cluster.create_all(["n1", "n2"].map(|name| node(name, json!({})))).await?;

    // The operator labels each member with its role, once it has started.
    let db = app("db").labels(json!({"role": "starting"}));
    let members = merged(db.replicas("StatefulSet", 1), json!({"spec": {"selector": {"matchLabels": {"role": null}}}}));
    let first = cluster.run(&members).await?;
    cluster.patch(&first.pods[0], "", json!({"metadata": {"labels": {"role": "primary"}}})).await?.accepted()?;
    cluster.patch(&members, "/scale", json!({"spec": {"replicas": 2}})).await?.accepted()?;
    let any_role = merged(members, json!({"spec": {"template": {"metadata": {"labels": {"role": null}}}}}));
    assert_eq!(cluster.placement(&any_role).await?.nodes(), ["n1", "n2"]);
    assert_eq!(cluster.scale(&any_role, 3).await?.pending(), 1);

    let with_its_labels = |name| app(name).labels(json!({"app": "db", "part": name}));
    let backup = with_its_labels("backup").spec(json!({"restartPolicy": "Never"}));
    assert_eq!(cluster.run(&backup.kind("Job")).await?.pending(), 0);
    cluster.run(&app("web").replicas("Deployment", 2)).await?;
    let hook = app("hook").labels(json!({"app": "web"})).kind("Pod");
    cluster.create(&hook).await?;
    until_bound(&cluster, &hook).await?;
    assert_eq!(cluster.run(&with_its_labels("agent").kind("DaemonSet")).await?.nodes(), ["n1", "n2"]);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn a_setup_job_picks_a_zone_that_its_member_can_use() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let _policy = cluster.install(&json!({"antiAffinity": [{"topologyKey": "zone", "type": "Required"}]})).await?;
    // Left alone, the scheduler would put every Job on one of the many nodes of zone a.
    let names = ["a1", "a2", "a3", "a4", "a5", "b1", "c1"];
    cluster.create_all(names.map(|name| node(name, json!({ZONE: name[..1]})))).await?;

    for member in ["pg-1", "pg-2", "pg-3"] {
        let labels = json!({"app": null, "cnpg.io/cluster": "pg", "cnpg.io/instanceName": member});
        let setup = app(member).labels(labels.clone()).labels(json!({"cnpg.io/jobRole": "join"}));
        let job = setup.spec(json!({"restartPolicy": "Never"})).kind("Job");
        let placed = cluster.run(&job).await?;
        cluster.patch(&placed.pods[0], "/status", json!({"status": {"phase": "Succeeded"}})).await?.accepted()?;
        cluster.delete(&placed.pods[0]).await?;

        // Stands in for the volume that the Job bound.
        let pinned = json!({"nodeSelector": {ZONE: placed.nodes()[0][..1]}});
        let instance = app(member).labels(labels).labels(json!({"cnpg.io/podRole": "instance"})).spec(pinned);
        let instance = instance.kind("Pod");
        cluster.create(&instance).await?;
        until_bound(&cluster, &instance).await?;
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn high_availability_leaves_an_authors_preference_the_stronger() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let _policy = cluster.install(&json!({"highAvailability": true})).await?;
    let labels = |name: &str| json!({ZONE: name[..1], "disk": if name.starts_with('a') { "ssd" } else { "hdd" }});
    cluster.create_all(["a1", "a2", "b1", "b2", "c1", "c2"].map(|name| node(name, labels(name)))).await?;

    for (name, key, value) in [("by-disk", "disk", "ssd"), ("by-zone", ZONE, "a")] {
        let preference = json!({"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]});
        let spec = json!({"affinity": {"nodeAffinity": {PREFERRED: [{"weight": 1, "preference": preference}]}}});
        let placed = cluster.run(&app(name).spec(spec).replicas("Deployment", 4)).await?;
        assert_eq!(by_initial(&placed), [("a", 4)].into());
    }
    assert_eq!(cluster.run(&app("plain").replicas("Deployment", 6)).await?.count_by(|node| node).len(), 6);
    Ok(())
}
