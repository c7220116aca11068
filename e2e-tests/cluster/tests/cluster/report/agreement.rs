//! Fills random clusters one pod at a time until one stays Pending. `explain` must foretell each verdict of the
//! scheduler, and its mend must place the last pod.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use futures::{StreamExt, TryStreamExt, future, stream};
use pod_placement_cli::explain;
use pod_placement_cli::request::{template_of, text};
use pod_placement_cluster_tests::objects::merged;
use pod_placement_cluster_tests::{Api, ControlPlane, eventually};
use pod_placement_e2e::count_from;
use pod_placement_model::Dice;
use pod_placement_model::meaning::{HOSTNAME, REQUIRED, ZONE, items};
use pod_placement_model::shortage::Scenario;
use serde_json::{Value, json};

use super::run;
use crate::capacity::real::Fenced;
use crate::capacity::trial::Stage;

const AT_ONCE: usize = 8;
const MOST_PODS: usize = 8;

#[derive(Default)]
struct Outcome {
    verdicts: usize,
    is_pending: bool,
    disagreement: Option<String>,
    /// The changes that were followed.
    mend: Vec<String>,
}

/// `EXPLAIN_CLUSTERS` sets how many clusters must come to have a Pending pod.
#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn explain_agrees_with_the_scheduler() -> Result<()> {
    let (cluster, wanted) = (&ControlPlane::start().await?, count_from("EXPLAIN_CLUSTERS", 40) as usize);
    let judge = async |seed| fill(cluster, seed).await.with_context(|| format!("seed {seed}"));
    let outcomes = stream::iter(0..).map(judge).buffered(AT_ONCE);
    let matters = |outcome: &Outcome| future::ready(outcome.is_pending || outcome.disagreement.is_some());
    let outcomes: Vec<_> = outcomes.try_filter(matters).take(wanted).try_collect().await?;

    let disagreements: Vec<_> = outcomes.iter().filter_map(|it| it.disagreement.as_deref()).collect();
    let mut changes = BTreeMap::new();
    outcomes.iter().flat_map(|it| &it.mend).for_each(|change| *changes.entry(change).or_insert(0) += 1);
    println!(
        "explain agreed in {} of {wanted} clusters, on {} pods; all {} mends placed the pod: {changes:?}",
        wanted - disagreements.len(),
        outcomes.iter().map(|it| it.verdicts).sum::<usize>(),
        outcomes.iter().filter(|it| !it.mend.is_empty()).count(),
    );
    disagreements.iter().for_each(|disagreement| println!("{disagreement}"));
    ensure!(disagreements.len() * 100 <= wanted, "it must agree in 99%");
    Ok(())
}

async fn fill(api: &Api, seed: u64) -> Result<Outcome> {
    let name = format!("s{seed}");
    let (scenario, pods) = Dice::seeded(seed, |dice| {
        let (scenario, other) = (Scenario::draw(dice, &name), Scenario::draw(dice, &name));
        let pods: Vec<_> = (0..MOST_PODS).map(|index| draw_pod(dice, &scenario, &other, index)).collect();
        (scenario, pods)
    });
    let mut stage = Fenced::open(api, &name).await?;
    stage.add(&[&scenario.nodes[..], &scenario.others].concat()).await?;

    let mut outcome = Outcome::default();
    for mut pod in pods {
        stage.fence(&mut pod["spec"]);
        let diagnosis = diagnose(api, &scenario, &pod).await?;
        (outcome.verdicts, outcome.is_pending) = (outcome.verdicts + 1, api.run(&pod).await?.pending() > 0);
        if diagnosis["fits"] == outcome.is_pending {
            outcome.disagreement = Some(format!("seed {seed}: {diagnosis} for {}", api.get(&pod).await?));
        } else if outcome.is_pending {
            outcome.mend = mend(api, &scenario, pod, &diagnosis["remedy"]).await?;
        } else {
            continue;
        }
        break;
    }
    stage.close().await?;
    api.send("DELETE", &format!("/api/v1/namespaces/{name}/pods"), &Value::Null).await?;
    Ok(outcome)
}

/// Mostly of the scenario's workload, and sometimes of another or with required affinity.
fn draw_pod(dice: &mut Dice<'_>, scenario: &Scenario, other: &Scenario, index: usize) -> Value {
    let template = template_of(if dice.one_in(4) { &other.workload } else { &scenario.workload });
    let claim = format!("data-web-{index}");
    let has_claim = scenario.others.iter().any(|object| object["metadata"]["name"] == claim);
    let volumes = has_claim.then(|| json!([{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]));
    let together = dice.maybe(8, |dice| {
        let selector = json!({"matchLabels": {"app": dice.pick(&["web", "db"])}});
        json!({REQUIRED: [{"topologyKey": dice.pick(&[ZONE, HOSTNAME]), "labelSelector": selector}]})
    });
    let metadata =
        json!({"name": format!("web-{index}"), "namespace": scenario.name, "labels": {"index": index.to_string()}});
    let spec = json!({"volumes": volumes, "affinity": {"podAffinity": together}});
    merged(template.clone(), json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}))
}

/// Before the scheduler has seen the pod.
async fn diagnose(api: &Api, scenario: &Scenario, pod: &Value) -> Result<Value> {
    let mut objects = vec![api.dry_run(pod).await?.accepted()?.body];
    for path in [format!("nodes?labelSelector={}", scenario.name), format!("namespaces/{}/pods", scenario.name)] {
        objects.push(api.send("GET", &format!("/api/v1/{path}"), &Value::Null).await?.accepted()?.body);
    }
    objects.extend(scenario.others.iter().filter(|object| object["kind"] != "Pod").cloned());
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, String::from_iter(objects.iter().map(|object| format!("{object}\n"))))?;
    let target = format!("pod/{}", text(&pod["metadata"]["name"]));
    Ok(run(explain::run, &[&target, &file.path().to_string_lossy()]).await?.0["pending"][0].take())
}

async fn mend(api: &Api, scenario: &Scenario, mut pod: Value, remedy: &Value) -> Result<Vec<String>> {
    let steps = items(&remedy["steps"]);
    if steps.is_empty() {
        return Ok(Vec::new());
    }
    api.delete(&pod).await?;
    let node =
        |name: &Value| scenario.nodes.iter().find(|node| node["metadata"]["name"] == *name).context("no such node");
    let uncordoned = || json!({"spec": {"unschedulable": null, "taints": null}});
    // From the back, so that no index moves.
    for step in steps.iter().rev() {
        match text(&step["change"]) {
            "uncordon" => drop(api.patch(node(&remedy["node"])?, "", uncordoned()).await?.accepted()?),
            "addNode" => {
                let name = format!("{}-new", scenario.name);
                let renamed = json!({"metadata": {"name": name, "labels": {HOSTNAME: name, &scenario.name: "own"}}});
                let new = merged(node(&step["like"])?.clone(), renamed);
                api.create(&if new["spec"]["unschedulable"] == true { merged(new, uncordoned()) } else { new }).await?;
            }
            "movePod" => {
                // At once: a pod that is on its way out still repels others.
                let path = format!("/api/v1/namespaces/{}/pods/{}", scenario.name, text(&step["name"]));
                api.send("DELETE", &path, &json!({"gracePeriodSeconds": 0})).await?.accepted()?;
            }
            _ => change(&mut pod["spec"], step)?,
        }
    }
    pod["metadata"]["name"] = "mended".into();
    api.create(&pod).await?;
    let is_bound = || async {
        let stored = api.get(&pod).await?;
        ensure!(stored["spec"]["nodeName"].is_string(), "{remedy} did not place {stored}");
        Ok(())
    };
    eventually(is_bound).await?;
    Ok(steps.iter().map(|step| text(&step["change"]).to_owned()).collect())
}

fn change(spec: &mut Value, step: &Value) -> Result<()> {
    let number = |field: &str| step[field].as_u64().unwrap_or(0) as usize;
    let remove = |list: &mut Value| drop(list.as_array_mut().map(|list| list.remove(number("index"))));
    match text(&step["change"]) {
        "request" => {
            // The amount is for the whole pod.
            let resource = text(&step["resource"]);
            let only = |amount: &Value| json!({"requests": {resource: amount}, "limits": {resource: amount}});
            json_patch::merge(&mut spec["containers"][0]["resources"], &only(&step["amount"]));
            for container in spec["initContainers"].as_array_mut().into_iter().flatten() {
                json_patch::merge(&mut container["resources"], &only(&Value::Null));
            }
        }
        "softenSpread" => {
            let soft = json!({"whenUnsatisfiable": "ScheduleAnyway", "minDomains": null});
            json_patch::merge(&mut spec["topologySpreadConstraints"][number("index")], &soft);
        }
        "softenAntiAffinity" => remove(&mut spec["affinity"]["podAntiAffinity"][REQUIRED]),
        "softenAffinity" => spec["affinity"]["podAffinity"] = Value::Null,
        "dropNodeSelector" => json_patch::merge(&mut spec["nodeSelector"], &json!({text(&step["key"]): null})),
        "dropNodeRequirement" => {
            let term = &mut spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"][number("term")];
            term["matchExpressions"][number("index")] = json!({"key": HOSTNAME, "operator": "Exists"});
        }
        "tolerate" => {
            let toleration = json!({"key": step["key"], "value": step["value"], "effect": step["effect"]});
            spec["tolerations"] = items(&spec["tolerations"]).iter().cloned().chain([toleration]).collect();
        }
        other => bail!("{other} is not a change to the pod"),
    }
    Ok(())
}
