//! Kubernetes as the judge, on seeded random input. `JUDGE_PODS` and `JUDGE_NAMESPACES` set the counts.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use pod_placement_cluster_tests::objects::{merged, namespace};
use pod_placement_cluster_tests::{ControlPlane, LiveHost};
use pod_placement_e2e::{Module, count_from};
use pod_placement_harness::request::{self, text};
use pod_placement_harness::{OfflineCluster, Policy, SharedHost};
use pod_placement_model::Dice;
use pod_placement_model::generate::{self, NAMESPACE, WHITELIST};
use pod_placement_model::meaning::{GPU, NOT_READY, items, selected, tolerated};
use serde_json::{Value, json};

fn within(object: Value, namespace: &str) -> Value {
    merged(object, json!({"metadata": {"namespace": namespace}}))
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn the_api_server_accepts_every_mutated_pod_whose_original_it_accepts() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    cluster.create(&namespace(NAMESPACE, json!({}))).await?;
    let (wanted, mut mutated) = (count_from("JUDGE_PODS", 200), 0);
    for seed in 0..wanted * 20 {
        let (settings, its_namespace, template) =
            Dice::seeded(seed, |dice| (generate::settings(dice), generate::namespace(dice), generate::template(dice)));
        let pod = within(request::first_pod(&generate::object("Pod", "web", &template)), NAMESPACE);
        if Module::built().fault_in(&settings)?.is_some() || cluster.dry_run(&pod).await?.refusal().is_some() {
            continue;
        }
        let host: SharedHost = Arc::new(OfflineCluster::new([&its_namespace]));
        let answer = Module::built().admit(&request::create(pod.clone(), NAMESPACE, Some("dev")), &settings, &host)?;
        if !answer.patch.is_empty() {
            cluster
                .dry_run(&answer.applied_to(&pod)?)
                .await?
                .accepted()
                .with_context(|| format!("seed {seed}: {settings}"))?;
            mutated += 1;
        }
        if mutated == wanted {
            break;
        }
    }
    println!("{mutated} mutated pods, all accepted");
    assert_eq!(mutated, wanted);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn namespace_annotations_agree_with_the_admission_plugins() -> Result<()> {
    let cluster = ControlPlane::with_plugins("PodTolerationRestriction,PodNodeSelector").await?;
    let mut tally = BTreeMap::new();
    for seed in 0..count_from("JUDGE_NAMESPACES", 150) {
        let name = format!("n{seed}");
        let (annotations, pod) = Dice::seeded(seed, annotated_case);
        cluster.create(&namespace(&name, json!({"annotations": annotations}))).await?;
        let pod = within(pod, &name);

        let theirs = cluster.dry_run(&pod).await?;
        let request = request::create(pod.clone(), &name, Some("dev"));
        let ours = LiveHost::admit(&cluster, request, json!({"namespaceAnnotations": true})).await?;
        let case = format!("seed {seed}: {annotations}\n{pod}\n{ours:?}\n{theirs:?}");
        let verdict = match (ours.refusal.as_deref(), theirs.refusal()) {
            (Some(_), Some(_)) => "both refuse",
            (None, None) => {
                let (ours, theirs) = (&ours.applied_to(&pod)?["spec"], &theirs.body["spec"]);
                assert_eq!(tolerated(items(&ours["tolerations"])), tolerated(items(&theirs["tolerations"])), "{case}");
                assert_eq!(selected(ours), selected(theirs), "{case}");
                "both accept, with the same taints and nodes"
            }
            // The deliberate differences, as docs/migrating.md lists them.
            (Some(message), None) if message.contains("allowNodeName") => "only we refuse: nodeName",
            (Some(_), None) => {
                assert!(selected(&theirs.body["spec"]).is_empty(), "{case}");
                "only we refuse: node affinity that no node could meet"
            }
            (None, Some(message)) => {
                assert!(message.contains("whitelist"), "{case}");
                let result = ours.applied_to(&pod)?;
                let is_granted = |each: &Value| {
                    (text(&each["key"]).starts_with("node.kubernetes.io/") && each["effect"] == "NoExecute")
                        || (each["key"] == GPU && each["effect"] == "NoSchedule")
                };
                let judged: Vec<_> =
                    items(&result["spec"]["tolerations"]).iter().filter(|each| !is_granted(each)).cloned().collect();
                let whitelist: Vec<Value> = serde_json::from_str(text(&annotations[WHITELIST]))?;
                assert!(tolerated(&judged).is_subset(&tolerated(&whitelist)), "{case}");
                "only the plugin refuses: a built-in or extended resource toleration"
            }
        };
        *tally.entry(verdict).or_insert(0) += 1;
    }
    println!("{tally:#?}");
    assert!(tally.contains_key("both refuse") && tally.len() >= 2);
    Ok(())
}

/// A Namespace's annotations, and a pod with only the fields that the plugins bear on.
fn annotated_case(dice: &mut Dice<'_>) -> (Value, Value) {
    let mut annotations = generate::namespace(dice)["metadata"]["annotations"].take();
    // Users of the plugin soon learn to whitelist the API server's own tolerations.
    let mut whitelist: Vec<Value> = serde_json::from_str(text(&annotations[WHITELIST])).unwrap_or_default();
    if !whitelist.is_empty() && !dice.one_in(5) {
        whitelist.extend(
            [NOT_READY, "node.kubernetes.io/unreachable"]
                .map(|key| json!({"key": key, "operator": "Exists", "effect": "NoExecute"})),
        );
        annotations[WHITELIST] = Value::from(whitelist).to_string().into();
    }
    let unrelated = json!({"spec": {"topologySpreadConstraints": null, "affinity": {"podAntiAffinity": null}}});
    (annotations, request::first_pod(&generate::object("Pod", "web", &merged(generate::template(dice), unrelated))))
}
