//! The policy's promises, each as a check on one random case.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use pod_placement_harness::request::{self, template_of, text};
use pod_placement_harness::{Answer, OfflineCluster, Policy, SharedHost};
use serde_json::{Value, json};

use crate::limits::Limits;
use crate::meaning::{NODES, NOT_READY, items, selected, tolerated};
use crate::{Dice, generate};

/// Returns whether the case put the promise to the test, or an error if it broke it.
pub type Promise = fn(&Case<'_>) -> Result<bool>;

/// Every promise that needs no API server.
pub const ALL: [Promise; 7] = [
    changes_only_placement_and_removes_nothing,
    second_pass_changes_nothing,
    unrelated_update_passes,
    no_accepted_pod_escapes_a_limit,
    narrowing_keeps_every_permitted_node,
    validating_twin_accepts_the_result,
    workload_is_refused_exactly_when_its_pods_are,
];

/// Valid settings, a Namespace, and a pod template.
pub struct Case<'p> {
    policy: &'p dyn Policy,
    settings: Value,
    namespace: Value,
    host: SharedHost,
    /// A Pod or a DaemonSet, and the policy's answer to it.
    object: Value,
    answer: Answer,
    result: Value,
    /// The same template in another kind.
    workload: Value,
}

impl<'p> Case<'p> {
    /// None if the policy refuses the drawn settings.
    pub fn draw(policy: &'p dyn Policy, dice: &mut Dice<'_>) -> Result<Option<Self>> {
        Self::under(generate::settings(dice), policy, dice)
    }

    /// With the settings given, and the rest drawn.
    pub fn under(settings: Value, policy: &'p dyn Policy, dice: &mut Dice<'_>) -> Result<Option<Self>> {
        let (namespace, template) = (generate::namespace(dice), generate::template(dice));

        if policy.fault_in(&settings)?.is_some() {
            return Ok(None);
        }
        let workloads =
            ["Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "Job", "CronJob", "Rollout"];
        let object = match dice.pick(&["Pod", "Pod", "Pod", "DaemonSet"]) {
            "Pod" => request::first_pod(&generate::object("Pod", "web", &template)),
            kind => generate::object(kind, "web", &template),
        };
        let workload = generate::object(dice.pick(&workloads), "web", &template);
        let host: SharedHost = Arc::new(OfflineCluster::new([&namespace]));
        let answer = policy.admit(&create(&object), &settings, &host)?;
        let result = answer.applied_to(&object)?;
        Ok(Some(Self { policy, settings, namespace, host, object, answer, result, workload }))
    }

    /// Checks one promise, and describes the case if it is broken.
    pub fn keeps(&self, promise: Promise) -> Result<bool> {
        promise(self).with_context(|| {
            let Self { settings, namespace, object, answer, .. } = self;
            format!("settings: {settings}\nnamespace: {namespace}\nobject: {object}\nanswer: {answer:?}")
        })
    }

    fn admit(&self, request: &Value) -> Result<Answer> {
        self.policy.admit(request, &self.settings, &self.host)
    }

    fn limits(&self) -> Limits<'_> {
        Limits::new(&self.settings, &self.namespace, &self.object)
    }

    fn is_accepted(&self) -> bool {
        self.answer.refusal.is_none()
    }
}

fn create(object: &Value) -> Value {
    request::create(object.clone(), generate::NAMESPACE, Some("dev"))
}

fn spec(object: &Value) -> &Value {
    &template_of(object)["spec"]
}

/// Every step of the patch adds to a placement field, but for the API server's own 300 seconds.
pub fn changes_only_placement_and_removes_nothing(case: &Case<'_>) -> Result<bool> {
    let prefix = if case.object["kind"] == "Pod" { "/spec/" } else { "/spec/template/spec/" };
    for step in items(&serde_json::to_value(&case.answer.patch)?) {
        let (pointer, value) = (text(&step["path"]), &step["value"]);
        let path: Vec<_> =
            pointer.strip_prefix(prefix).context("a change outside the pod's spec")?.split('/').collect();
        let is_ours = |key: &str| ["nodeAffinity", "podAntiAffinity"].contains(&key);
        let is_placement = match path[..] {
            ["affinity"] => value.as_object().is_some_and(|fields| fields.keys().all(|key| is_ours(key))),
            ["affinity", key, ..] => is_ours(key),
            _ => ["tolerations", "topologySpreadConstraints"].contains(&path[0]),
        };
        let is_failover = |toleration: &Value| toleration["key"] == NOT_READY && toleration["tolerationSeconds"] == 300;
        let retimed = pointer
            .strip_suffix("/tolerationSeconds")
            .and_then(|parent| case.object.pointer(parent))
            .is_some_and(is_failover);
        ensure!(is_placement && (step["op"] == "add" || (retimed && prefix == "/spec/")), "the patch has {step}");
    }
    Ok(!case.answer.patch.is_empty())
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
    let (before, after) = (selected(spec(&case.object)), selected(spec(&case.result)));
    let wanted = &before & &case.limits().permitted_nodes();
    ensure!(after.is_superset(&wanted) && after.is_subset(&before), "it selects the wrong nodes");
    ensure!(before.is_empty() || !after.is_empty(), "it would stay Pending");
    let conflicts = case.answer.refusal.as_ref().is_some_and(|message| message.contains("conflicts with"));
    ensure!(!conflicts || wanted.is_empty(), "it is refused, though a node would do");
    Ok(before != after)
}

/// With `mutate: false`, the same settings accept what the mutating instance returns.
pub fn validating_twin_accepts_the_result(case: &Case<'_>) -> Result<bool> {
    let mut twin = case.settings.clone();
    twin["mutate"] = false.into();
    let answer = case.policy.admit(&create(&case.result), &twin, &case.host)?;
    ensure!(answer.patch.is_empty() && (!case.is_accepted() || answer.refusal.is_none()), "the twin says {answer:?}");
    Ok(!case.answer.patch.is_empty())
}

/// The author hears of a refusal at `kubectl apply`, and the workload is never changed.
pub fn workload_is_refused_exactly_when_its_pods_are(case: &Case<'_>) -> Result<bool> {
    let workload = case.admit(&create(&case.workload))?;
    let pod = case.admit(&create(&request::first_pod(&case.workload)))?;
    let kind = &case.workload["kind"];
    ensure!(
        workload.patch.is_empty() && workload.refusal.is_some() == pod.refusal.is_some(),
        "{kind}: {workload:?}, its pod: {pod:?}"
    );
    Ok(pod.refusal.is_some())
}
