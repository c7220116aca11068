//! `preview --cluster`, judged by a real scheduler.

use std::collections::BTreeSet;

use anyhow::Result;
use clap::Parser;
use pod_placement_cli::{Output, preview};
use pod_placement_cluster_tests::ControlPlane;
use pod_placement_cluster_tests::objects::{app, node, tainted};
use pod_placement_harness::request::text;
use pod_placement_model::meaning::items;
use serde_json::{Value, json};

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    arguments: preview::Arguments,
}

/// The names of the workloads that it says will have no node.
async fn left_with_no_node(cluster: &ControlPlane, settings: &Value) -> Result<BTreeSet<String>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, settings.to_string())?;
    let (settings, kubeconfig) = (file.path().to_string_lossy(), cluster.kubeconfig()?);
    let words = ["preview", "--cluster", "-o", "json", "-s", &settings, "--kubeconfig", &kubeconfig.to_string_lossy()];
    let command = Command::try_parse_from(words)?;
    // It starts a runtime of its own.
    let Output { text: output, code } = tokio::task::spawn_blocking(move || preview::run(&command.arguments)).await??;
    let report: Value = serde_json::from_str(&output)?;
    assert_eq!((code, &report["notes"]), (1, &json!([])), "{output}");
    let stranded = items(&report["workloads"]).iter().filter(|each| each["noNode"].is_string());
    Ok(stranded.map(|each| text(&each["name"]).to_owned()).collect())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn foretells_which_workloads_will_have_pending_pods() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let general = |name| node(name, json!({"pool": "general"}));
    cluster
        .create_all([general("a"), general("b"), tainted(node("gpu", json!({"pool": "gpu"})), "sku", "gpu")])
        .await?;
    let one_per_node = json!([{"topologyKey": "hostname", "type": "Required"}]);
    let rows = [
        (app("right").replicas("Deployment", 2), json!({"nodes": {"require": {"pool": "general"}}})),
        (app("typo").replicas("Deployment", 2), json!({"nodes": {"require": {"pool": "genral"}}})),
        (app("bare").kind("Pod"), json!({"nodes": {"require": {"pool": "genral"}}})),
        (app("untolerated").replicas("Deployment", 1), json!({"nodes": {"require": {"pool": "gpu"}}})),
        (
            app("tolerated").replicas("Deployment", 1),
            json!({"nodes": {"require": {"pool": "gpu"}}, "tolerations": {"add": "sku"}}),
        ),
        (app("two").replicas("Deployment", 2), json!({"antiAffinity": one_per_node})),
        (app("three").replicas("Deployment", 3), json!({"antiAffinity": one_per_node})),
    ];
    let mut overrides = Vec::new();
    for (workload, rules) in &rows {
        assert_eq!(cluster.run(workload).await?.pending(), 0);
        let mut rules = rules.clone();
        rules["match"] = json!({"podSelector": {"matchLabels": {"app": workload["metadata"]["name"]}}});
        overrides.push(rules);
    }
    let settings = json!({"overrides": overrides});
    let foretold = left_with_no_node(&cluster, &settings).await?;

    let _policy = cluster.install(&settings).await?;
    let mut pending = BTreeSet::new();
    for (workload, _) in &rows {
        cluster.remove(workload).await?;
        if cluster.run(workload).await?.pending() > 0 {
            pending.insert(text(&workload["metadata"]["name"]).to_owned());
        }
    }
    assert_eq!(pending, ["bare", "three", "typo", "untolerated"].map(String::from).into());
    assert_eq!(foretold, pending);
    Ok(())
}
