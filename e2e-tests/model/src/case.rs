//! One random case: settings, a pod with a past, and the policy's answer.

use std::sync::Arc;

use anyhow::{Context, Result};
use pod_placement_harness::request::{self, template_of, text};
use pod_placement_harness::{Answer, OfflineCluster, Policy, SharedHost};
use serde_json::Value;

use crate::limits::Limits;
use crate::meaning::{HOSTNAME, NODE_KEYS, RECORD, ZONE, items};
use crate::promises::Promise;
use crate::{Dice, generate};

/// What befell the manifest before it reached the policy.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Past {
    Nothing,
    /// An instance with other settings added its rules.
    AnotherInstance,
    /// Its author wrote a record that puts their own rules down to the policy.
    Forgery,
}

/// Valid settings, a Namespace, and a pod template.
pub struct Case<'p> {
    pub(crate) policy: &'p dyn Policy,
    pub(crate) settings: Value,
    namespace: Value,
    pub(crate) host: SharedHost,
    /// A Pod or a DaemonSet, as its author wrote it.
    pub(crate) manifest: Value,
    pub(crate) past: Past,
    /// As it reaches the policy.
    pub(crate) object: Value,
    pub(crate) answer: Answer,
    pub(crate) result: Value,
    /// The same template in another kind.
    pub(crate) workload: Value,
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
        let manifest = match dice.pick(&["Pod", "Pod", "Pod", "DaemonSet"]) {
            "Pod" => request::first_pod(&generate::object("Pod", "web", &template)),
            kind => generate::object(kind, "web", &template),
        };
        let workload = generate::object(dice.pick(&workloads), "web", &template);
        let host: SharedHost = Arc::new(OfflineCluster::new([&namespace]));

        let past = dice.pick(&[Past::Nothing, Past::Nothing, Past::AnotherInstance, Past::Forgery]);
        let object = match past {
            Past::Nothing => manifest.clone(),
            Past::Forgery => with_record(&manifest, forged_record(&template["spec"]).into()),
            Past::AnotherInstance => {
                let other = generate::settings(dice);
                if policy.fault_in(&other)?.is_some() {
                    return Ok(None);
                }
                policy.admit(&create(&manifest), &other, &host)?.applied_to(&manifest)?
            }
        };
        let answer = policy.admit(&create(&object), &settings, &host)?;
        let result = answer.applied_to(&object)?;
        Ok(Some(Self { policy, settings, namespace, host, manifest, past, object, answer, result, workload }))
    }

    /// Checks one promise, and describes the case if it is broken.
    pub fn keeps(&self, promise: Promise) -> Result<bool> {
        promise(self).with_context(|| {
            let Self { settings, namespace, object, answer, .. } = self;
            format!("settings: {settings}\nnamespace: {namespace}\nobject: {object}\nanswer: {answer:?}")
        })
    }

    pub(crate) fn admit(&self, request: &Value) -> Result<Answer> {
        self.policy.admit(request, &self.settings, &self.host)
    }

    /// Asks an instance with the same settings and `mutate: false`.
    pub(crate) fn ask_twin(&self, object: &Value) -> Result<Answer> {
        let mut twin = self.settings.clone();
        twin["mutate"] = false.into();
        self.policy.admit(&create(object), &twin, &self.host)
    }

    pub(crate) fn limits(&self) -> Limits<'_> {
        Limits::new(&self.settings, &self.namespace, &self.object)
    }

    pub(crate) fn is_accepted(&self) -> bool {
        self.answer.refusal.is_none()
    }
}

pub(crate) fn create(object: &Value) -> Value {
    request::create(object.clone(), generate::NAMESPACE, Some("dev"))
}

/// Null takes the record away.
pub(crate) fn with_record(object: &Value, record: Value) -> Value {
    let mut object = object.clone();
    let is_pod = std::ptr::eq(template_of(&object), &object);
    let template = if is_pod { &mut object } else { &mut object["spec"]["template"] };
    template["metadata"]["annotations"][RECORD] = record;
    generate::pruned(object)
}

/// Claims each of the pod's tolerations, and most of the other rules that it could have.
fn forged_record(spec: &Value) -> String {
    let toleration = |each: &Value| {
        let part = |sign, field: &str| each.get(field).map(|it| format!("{sign}{}", text(it))).unwrap_or_default();
        let seconds = each.get("tolerationSeconds").map(|it| format!(" for {it}s")).unwrap_or_default();
        let key = each["key"].as_str().unwrap_or("*");
        format!("toleration {key}{}{}{seconds}", part("=", "value"), part(":", "effect"))
    };
    let on_nodes =
        NODE_KEYS.iter().flat_map(|key| ["", "=a", "=b", "=c", "!=a", "=3"].map(|it| format!("nodes with {key}{it}")));
    let kinds = ["soft spread", "hard spread", "required anti-affinity"];
    let on_pods = kinds.iter().flat_map(|kind| [ZONE, HOSTNAME, "rack"].map(|key| format!("{kind} on {key}")));
    let rules = items(&spec["tolerations"]).iter().map(toleration).chain(on_nodes).chain(on_pods);
    rules.map(|rule| rule + " from tolerations.add").collect::<Vec<_>>().join("\n")
}
