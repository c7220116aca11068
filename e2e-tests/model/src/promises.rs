//! The policy's promises, each as a check on one random case.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use pod_placement_harness::request::{self, template_of, text};
use pod_placement_harness::{Answer, OfflineCluster, SharedHost};
use serde_json::{Value, json};

use crate::case::{Case, Past, create, with_record};
use crate::generate::pruned;
use crate::meaning::{NODES, NOT_READY, POD_INDEX, RECORD, items, selected, tolerated};

/// Returns whether the case put the promise to the test, or an error if it broke it.
pub type Promise = fn(&Case<'_>) -> Result<bool>;

/// Every promise that needs no API server.
pub const ALL: [Promise; 11] = [
    changes_only_placement,
    keeps_what_the_author_wrote,
    second_pass_changes_nothing,
    unrelated_update_passes,
    manifest_applies_again,
    no_accepted_pod_escapes_a_limit,
    narrowing_keeps_every_permitted_node,
    validating_twin_accepts_the_result,
    validating_twin_ignores_the_record,
    another_instances_rules_stay_unless_refused,
    workload_is_refused_exactly_when_its_pods_are,
];

fn spec(object: &Value) -> &Value {
    &template_of(object)["spec"]
}

/// Whether `whole` has all of `part`, with the items of each list in the same order.
fn contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        // The API server's own 300 seconds are the one thing that the policy may change.
        (_, Value::Object(_)) if part["key"] == NOT_READY && part["tolerationSeconds"] == 300 => {
            whole["key"] == NOT_READY
        }
        (_, Value::Object(fields)) => fields.iter().all(|(key, field)| contains(&whole[key], field)),
        (Value::Array(list), Value::Array(wanted)) => {
            let mut rest = list.iter();
            wanted.iter().all(|item| rest.any(|each| contains(each, item)))
        }
        (Value::Null, Value::Array(wanted)) => wanted.is_empty(),
        _ => whole == part,
    }
}

/// Every step of the patch is in a placement field, or in the record.
pub fn changes_only_placement(case: &Case<'_>) -> Result<bool> {
    let prefix = if case.object["kind"] == "Pod" { "/" } else { "/spec/template/" };
    for step in items(&serde_json::to_value(&case.answer.patch)?) {
        let path: Vec<_> =
            text(&step["path"]).strip_prefix(prefix).context("a change outside the pod")?.split('/').collect();
        let is_ours = |key: &str| ["nodeAffinity", "podAntiAffinity", RECORD].contains(&&*key.replace("~1", "/"));
        let changed = step.get("value").or_else(|| case.object.pointer(text(&step["path"]))).and_then(Value::as_object);
        let is_placement = match path[..] {
            ["spec", "affinity"] | ["metadata", "annotations"] => {
                changed.is_some_and(|it| it.keys().all(|key| is_ours(key)))
            }
            ["spec", "affinity", key, ..] | ["metadata", "annotations", key] => is_ours(key),
            ["spec", field, ..] => ["tolerations", "topologySpreadConstraints"].contains(&field),
            _ => false,
        };
        ensure!(is_placement, "the patch has {step}");
    }
    Ok(!case.answer.patch.is_empty())
}

/// Also after a second instance. An author who puts a rule down to the policy gives it up.
pub fn keeps_what_the_author_wrote(case: &Case<'_>) -> Result<bool> {
    ensure!(case.past == Past::Forgery || contains(&case.result, &case.manifest), "the manifest was {}", case.manifest);
    Ok(case.past != Past::Forgery && !case.answer.patch.is_empty())
}

/// The result is accepted as it is.
pub fn second_pass_changes_nothing(case: &Case<'_>) -> Result<bool> {
    let again = case.admit(&create(&case.result))?;
    ensure!(!case.is_accepted() || (again.refusal.is_none() && again.patch.is_empty()), "then {again:?}");
    Ok(!case.answer.patch.is_empty())
}

/// Even an object that the policy would refuse or change today passes, without a host call.
pub fn unrelated_update_passes(case: &Case<'_>) -> Result<bool> {
    let empty_cluster: SharedHost = Arc::new(OfflineCluster::new([]));
    for object in [&case.object, &case.workload] {
        let mut old = object.clone();
        old["metadata"]["finalizers"] = json!(["example.com/hold"]);
        let answer = case.policy.admit(&request::update(create(object), old), &case.settings, &empty_cluster)?;
        ensure!(answer == Answer::default(), "an update got {answer:?}");
    }
    Ok(case.answer != Answer::default())
}

/// Applying a Pod's manifest again replaces its lists. The update must come to the stored Pod.
pub fn manifest_applies_again(case: &Case<'_>) -> Result<bool> {
    if case.object["kind"] != "Pod" || case.past == Past::Forgery || !case.is_accepted() {
        return Ok(false);
    }
    let mut applied = case.result.clone();
    applied["spec"] = case.manifest["spec"].clone();
    let answer = case.admit(&request::update(create(&applied), case.result.clone()))?;
    let (after, stored) = (&answer.applied_to(&applied)?["spec"], &case.result["spec"]);
    ensure!(
        answer.refusal.is_none() && contains(after, stored) && contains(stored, after),
        "applied again: {answer:?}"
    );
    Ok(applied != case.result)
}

/// An accepted pod tolerates no forbidden taint, and selects no node outside the limits.
pub fn no_accepted_pod_escapes_a_limit(case: &Case<'_>) -> Result<bool> {
    let (limits, spec) = (case.limits(), spec(&case.result));
    if !case.is_accepted() || limits.last("/onViolation") == "Warn" {
        return Ok(false);
    }
    let forbidden = limits.forbidden(tolerated(items(&spec["tolerations"])));
    ensure!(forbidden.is_empty(), "it tolerates {forbidden:?}");
    let permitted = limits.permitted_nodes();
    let escape = selected(spec).difference(&permitted).next().map(|&index| &NODES[index]);
    ensure!(escape.is_none(), "it selects {escape:?}");

    let is_limited =
        permitted.len() < NODES.len() || !limits.forbidden(tolerated(&[json!({"operator": "Exists"})])).is_empty();
    ensure!(!is_limited || spec["nodeName"].is_null() || limits.last("/allowNodeName") == true, "it sets nodeName");
    Ok(is_limited)
}

/// The pod loses no node that both it and the limits allow, and is never narrowed to none.
pub fn narrowing_keeps_every_permitted_node(case: &Case<'_>) -> Result<bool> {
    let [written, before, after] = [&case.manifest, &case.object, &case.result].map(|it| selected(spec(it)));
    let wanted = &before & &case.limits().permitted_nodes();
    ensure!(after.is_superset(&wanted), "it loses a node");
    ensure!(after.is_subset(&written) || case.past == Past::Forgery, "it gains a node");
    ensure!(before.is_empty() || !after.is_empty(), "it would stay Pending");
    let conflicts = case.answer.refusal.as_ref().is_some_and(|message| message.contains("conflicts with"));
    ensure!(!conflicts || wanted.is_empty(), "it is refused, though a node would do");
    Ok(before != after)
}

/// With `mutate: false`, the same settings accept what the mutating instance returns.
pub fn validating_twin_accepts_the_result(case: &Case<'_>) -> Result<bool> {
    let answer = case.ask_twin(&case.result)?;
    ensure!(answer.patch.is_empty() && (!case.is_accepted() || answer.refusal.is_none()), "the twin says {answer:?}");
    Ok(!case.answer.patch.is_empty())
}

/// Anyone can write the record, so it makes no rule pass.
pub fn validating_twin_ignores_the_record(case: &Case<'_>) -> Result<bool> {
    let (with, without) = (case.ask_twin(&case.object)?, case.ask_twin(&with_record(&case.object, Value::Null))?);
    ensure!(with == without, "with the record: {with:?}, and without: {without:?}");
    Ok(case.object != case.manifest && with.refusal.is_some())
}

/// Two instances do not undo each other's work where they do not conflict.
pub fn another_instances_rules_stay_unless_refused(case: &Case<'_>) -> Result<bool> {
    let unrecorded = case.admit(&create(&with_record(&case.object, Value::Null)))?;
    let is_wanted =
        case.past == Past::AnotherInstance && unrecorded.refusal.is_none() && unrecorded.warnings.is_empty();
    ensure!(!is_wanted || contains(spec(&case.result), spec(&case.object)), "a rule is lost");
    Ok(is_wanted && case.object != case.manifest)
}

/// The author hears of a refusal at `kubectl apply`, and the workload is never changed.
pub fn workload_is_refused_exactly_when_its_pods_are(case: &Case<'_>) -> Result<bool> {
    let mut single = case.workload.clone();
    single["spec"]["replicas"] = json!(single["spec"].get("replicas").map(|_| 1));
    let (kind, single) = (&case.workload["kind"], pruned(single));
    if !template_of(&single)["metadata"]["labels"][POD_INDEX].is_null() && kind == "StatefulSet" {
        return Ok(false);
    }
    let (several, one) = (case.admit(&create(&case.workload))?, case.admit(&create(&single))?);
    let pod = case.admit(&create(&request::first_pod(&single)))?;
    ensure!(
        several.patch.is_empty() && one.refusal.is_some() == pod.refusal.is_some(),
        "{kind}: {one:?}, its pod: {pod:?}"
    );
    // A later replica may have other rules, and be refused where the first is not.
    ensure!(several.refusal.is_some() || pod.refusal.is_none(), "{kind}: {several:?}, its pod: {pod:?}");
    Ok(pod.refusal.is_some())
}
