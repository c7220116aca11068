//! What `pod-placement manifests` and `kubectl apply -k deploy` send, and that it is enough.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use futures::future::join_all;
use pod_placement_cli::input;
use pod_placement_cluster_tests::manifests::{generated, is_policy, kustomized};
use pod_placement_cluster_tests::objects::{app, merged, namespace, node};
use pod_placement_cluster_tests::{ControlPlane, LiveHost, eventually};
use pod_placement_core::rules::scale_down::RANK;
use pod_placement_e2e::{corpus, in_repository, yaml_file};
use pod_placement_harness::request::{self, text};
use pod_placement_model::meaning::items;
use serde_json::{Value, json};

use crate::{assert_refused, assert_warned};

fn settings_that_need_everything() -> Value {
    json!({
        "highAvailability": true, "namespaceAnnotations": true, "capacity": "Warn", "autoscaler": {"karpenter": true},
        "overrides": [{"match": {"firstReplicas": 1}, "nodes": {"prefer": {"pool": "steady"}}}],
    })
}

/// Without the differences of order that mean nothing.
fn by_name(objects: Vec<Value>) -> BTreeMap<String, Value> {
    let entry = |mut object: Value| {
        if let Some(Value::Array(kinds)) = object.pointer_mut("/spec/contextAwareResources") {
            kinds.sort_by_key(Value::to_string);
        }
        (format!("{} {}", object["kind"], object["metadata"]["name"]), object)
    };
    objects.into_iter().map(entry).collect()
}

#[test]
#[ignore = "needs kubectl: make test-cluster"]
fn the_kustomization_is_what_the_command_prints_for_settings_that_need_everything() -> Result<()> {
    let settings = settings_that_need_everything();
    let (shipped, printed) = (by_name(kustomized(&settings)?), by_name(generated(&settings)?));
    assert_eq!(Vec::from_iter(shipped.keys()), Vec::from_iter(printed.keys()));
    for (name, object) in &shipped {
        assert!(*object == printed[name], "{name} is shipped as {object:#} and printed as {:#}", printed[name]);
    }
    Ok(())
}

/// With Kubewarden's own definition of a ClusterAdmissionPolicy, if the corpus is there.
async fn cluster_with_the_crd() -> Result<Option<ControlPlane>> {
    let Some(folder) = corpus() else { return Ok(None) };
    let cluster = ControlPlane::start().await?;
    cluster.create(&input::documents(&folder.join("clusteradmissionpolicy.crd.yml"))?[0].value()).await?;
    let audit = yaml_file("deploy/audit.yaml")?;
    eventually(|| cluster.create(&audit)).await?;
    cluster.delete(&audit).await?;
    Ok(Some(cluster))
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn kubewardens_schema_accepts_every_object() -> Result<()> {
    let Some(cluster) = cluster_with_the_crd().await? else { return Ok(()) };
    let soft = json!({"highAvailability": true, "exempt": {"namespaces": ["ci-*"]}});
    for object in [kustomized(&soft)?, generated(&soft)?].concat() {
        // A field that the schema does not know would come back as a warning.
        assert_eq!(cluster.dry_run(&object).await?.accepted()?.warnings, [""; 0], "{object}");
        // Kubewarden's controller checks this, and its schema does not.
        assert!(object["spec"]["timeoutEvalSeconds"].as_u64() <= object["spec"]["timeoutSeconds"].as_u64());
    }
    Ok(())
}

/// Runs the `kubectl` command of docs/deploy.md that has this text, with these objects as its `policy.yaml`.
async fn follow_the_manual(cluster: &ControlPlane, text: &str, objects: &[Value]) -> Result<()> {
    let page = std::fs::read_to_string(in_repository("docs/deploy.md"))?.replace("\\\n", "");
    let command = page.lines().filter_map(|line| line.strip_prefix("kubectl ")).find(|line| line.contains(text));
    let command = command.with_context(|| format!("no command has {text}"))?.replace("policy.yaml", "-");
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    cluster.kubectl(&Vec::from_iter(command.split_whitespace()), &list).await
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn the_manuals_commands_leave_nothing_behind() -> Result<()> {
    let Some(cluster) = cluster_with_the_crd().await? else { return Ok(()) };
    let everything = kustomized(&settings_that_need_everything())?;
    let stored = async || {
        let found = join_all(everything.iter().map(|object| cluster.get(object))).await;
        Vec::from_iter(by_name(found.into_iter().flatten().collect()).into_keys())
    };

    follow_the_manual(&cluster, "apply", &everything).await?;
    assert_eq!(stored().await.len(), everything.len());
    for settings in [json!({"nodes": {"prefer": {"pool": "spot"}}}), json!({"highAvailability": true})] {
        let printed = generated(&settings)?;
        follow_the_manual(&cluster, "--prune", &printed).await?;
        assert_eq!(stored().await, Vec::from_iter(by_name(printed).into_keys()));
    }
    follow_the_manual(&cluster, "delete", &[]).await?;
    assert_eq!(stored().await, [""; 0]);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn the_printed_instances_and_rights_do_every_job() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    let nodes = ["a", "b"].map(|zone| node(zone, json!({"topology.kubernetes.io/zone": zone})));
    cluster.create_all(nodes.into_iter().chain([namespace("team", json!({"labels": {"strict": "yes"}}))])).await?;
    let older = cluster.run(&app("older").replicas("Deployment", 2)).await?.pods.remove(0);

    let strict = json!({"match": {"namespaceSelector": {"matchLabels": {"strict": "yes"}}}, "onViolation": "Deny"});
    let objects = generated(&json!({
        "highAvailability": true, "capacity": "Warn", "tolerations": {"deny": ["sku"]}, "onViolation": "Warn",
        "overrides": [merged(strict, json!({"mutate": true}))],
    }))?;
    let _policies = cluster.deploy(&objects).await?;

    let web = app("web").one_per_node().replicas("Deployment", 2);
    let placed = cluster.run(&web).await?;
    for pod in &placed.pods {
        assert!(!items(&pod["spec"]["topologySpreadConstraints"]).is_empty(), "{pod}");
        assert!(pod["metadata"]["annotations"][RANK].is_string(), "{pod}");
    }
    for (subresource, replicas) in [("/scale", 3), ("", 4)] {
        let reply = cluster.patch(&web, subresource, json!({"spec": {"replicas": replicas}})).await?;
        assert_warned(&reply, &format!("of {replicas} replicas"));
    }

    let greedy = app("greedy").spec(json!({"tolerations": [{"key": "sku", "operator": "Exists"}]}));
    assert_refused(&cluster.dry_run(&greedy.clone().within("team").kind("Pod")).await?, "tolerations.deny");
    let let_through = cluster.create(&greedy.kind("Pod")).await?;
    assert_warned(&let_through, "tolerations.deny");

    // As the audit scanner replays a stored object: a creation with no user.
    let audit = objects.iter().find(|object| is_policy(object) && object["spec"]["backgroundAudit"] == true).unwrap();
    for (pod, fails) in [(&older, true), (&let_through.body, true), (&placed.pods[0], false)] {
        let replay = request::create(pod.clone(), text(&pod["metadata"]["namespace"]), None);
        let answer = LiveHost::admit(&cluster, replay, audit["spec"]["settings"].clone()).await?;
        ensure!(answer.refusal.is_some() == fails, "{}: {:?}", pod["metadata"]["name"], answer.refusal);
    }
    Ok(())
}
