//! Runs the commands that the report offers, until it has nothing more to say.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use pod_placement_cli::request::text;
use pod_placement_cluster_tests::objects::{app, merged, node};
use pod_placement_cluster_tests::{ControlPlane, eventually};
use pod_placement_model::meaning::{ZONE, items};
use serde_json::{Value, json};

use super::report;

const MOST_ROUNDS: usize = 4;

fn nodes(names: &[&str]) -> Vec<Value> {
    names.iter().map(|name| node(name, json!({ZONE: name[..1]}))).collect()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn the_mends_mend_a_cluster_that_grew_from_one_zone() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let cordoned = json!({"spec": {"unschedulable": true}});
    cluster.create_all(nodes(&["a1", "a2"])).await?;
    cluster.create(&merged(node("a3", json!({ZONE: "a", "pool": "spare"})), cordoned)).await?;
    let all_revisions = json!({"topologySpreadConstraints": [{
        "topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": {"app": "own"}},
    }]});
    let workloads = [
        (app("web").replicas("Deployment", 6), "one-zone"),
        (app("db").replicas("StatefulSet", 3), "one-zone"),
        (app("own").spec(all_revisions).replicas("Deployment", 3), "one-zone"),
        (app("spare").spec(json!({"nodeSelector": {"pool": "spare"}})).replicas("Deployment", 1), "pending"),
    ];
    for (workload, _) in &workloads {
        cluster.run(workload).await?;
    }
    cluster.create_all(nodes(&["b1", "b2", "c1", "c2"])).await?;

    let settings = json!({"highAvailability": true, "tolerations": {"add": "spot"}});
    let _policy = cluster.install(&settings).await?;
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, settings.to_string())?;
    let arguments = ["--settings", &file.path().to_string_lossy()];

    for (workload, code) in &workloads {
        let (codes, mut entry) = follow(&cluster, workload, &arguments).await?;
        assert!(codes.contains(&code.to_string()), "{codes:?}");
        let replicas = workload["spec"]["replicas"].as_u64().unwrap_or(0);
        assert_eq!(entry["leftAfterZone"].take(), replicas * 2 / 3, "{entry:#}");
    }
    assert_eq!(report(&cluster.kubeconfig()?, &arguments).await?.1, 0);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn a_scale_down_goes_as_the_report_says() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    cluster.create_all(nodes(&["a1", "a2"])).await?;
    let [mended, left_alone] = ["mended", "left-alone"].map(|name| app(name).one_per_node().replicas("Deployment", 2));
    for workload in [&mended, &left_alone] {
        cluster.age(&cluster.run(workload).await?.pods, Duration::from_secs(1 << 20)).await?;
    }
    cluster.create_all(nodes(&["b1"])).await?;
    for (workload, zones_left) in [(&mended, 2), (&left_alone, 1)] {
        let until_placed = || async {
            let placed = cluster.scale(workload, 3).await?;
            ensure!(placed.pending() == 0, "a pod is Pending");
            Ok(placed)
        };
        let mut pods = eventually(until_placed).await?.pods;
        pods.retain(|pod| pod["spec"]["nodeName"] == "b1");
        cluster.age(&pods, Duration::from_secs(60)).await?;

        assert_eq!(entry(&cluster, workload, &[]).await?["findings"][0]["code"], "scale-down-unbalances");
        if workload == &mended {
            follow(&cluster, workload, &[]).await?;
        }
        assert_eq!(cluster.scale(workload, 2).await?.count_by(|node| &node[..1]).len(), zones_left);
    }
    Ok(())
}

async fn entry(cluster: &ControlPlane, workload: &Value, arguments: &[&str]) -> Result<Value> {
    let (report, _) = report(&cluster.kubeconfig()?, arguments).await?;
    let entry = items(&report["workloads"]).iter().find(|entry| entry["name"] == workload["metadata"]["name"]);
    entry.cloned().with_context(|| format!("{report:#}"))
}

/// Gives the code of each finding that it mended, and the last entry.
async fn follow(cluster: &ControlPlane, workload: &Value, arguments: &[&str]) -> Result<(Vec<String>, Value)> {
    let mut codes = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let entry = entry(cluster, workload, arguments).await?;
        let Some(worst) = items(&entry["findings"]).first() else { return Ok((codes, entry)) };
        let command = worst["command"].as_str().with_context(|| format!("no command in {entry:#}"))?;
        let words = shlex::split(command).context("a shell could not read the command")?;
        cluster.kubectl(&Vec::from_iter(words[1..].iter().map(String::as_str)), &Value::Null).await?;
        codes.push(text(&worst["code"]).to_owned());
        eventually(|| is_rolled_out(cluster, workload)).await?;
    }
    bail!("{codes:?} did not mend {:#}", entry(cluster, workload, arguments).await?)
}

async fn is_rolled_out(cluster: &ControlPlane, workload: &Value) -> Result<()> {
    let (placed, stored) = (cluster.placement(workload).await?, cluster.get(workload).await?);
    let (status, wanted) = (&stored["status"], &stored["spec"]["replicas"]);
    let is_done = ["replicas", "updatedReplicas", "readyReplicas"].iter().all(|count| status[count] == *wanted);
    ensure!(is_done && placed.pending() == 0, "{status}");
    Ok(())
}
