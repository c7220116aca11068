//! Compares a running pod with the one that would replace it under today's settings.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use pod_placement_core::edit::{Change, Edit, RuleAt};
use pod_placement_core::kubernetes::names::{PER_POD_LABELS, TEMPLATE_HASHES};
use pod_placement_core::kubernetes::{Kind, Object, Pod};
use pod_placement_core::record::{self, FIRST_REPLICA, RECORD, Rule};
use pod_placement_core::{Action, Decision, Error, Request, Settings, User, decide};
use serde_json::Value;
use serde_json::value::to_raw_value;

use super::survey::Survey;
use super::workload::{Replica, Workload};
use crate::input::Manifest;
use crate::request;

/// No exemption is likely to name this user.
pub const CONTROLLER: &str = "pod-placement:report";

/// Replicas that have the same rules, and whose replacements would too.
pub struct Cohort<'a> {
    /// How many replicas come before the first of them.
    position: u32,
    pub replicas: Vec<&'a Replica<'a>>,
}

/// A pod as it would leave admission.
pub struct Successor<'a> {
    pub pod: &'a Pod<'a>,
    pub decision: &'a Decision,
}

/// A rule, in the record's words, and the setting that asks or asked for it.
pub struct Drift {
    pub at: RuleAt,
    pub rule: String,
    pub setting: String,
}

impl<'a> Cohort<'a> {
    pub fn all(workload: &Workload<'a>, settings: Option<&Settings>) -> Result<Vec<Self>> {
        let first = workload.replicas[0].pod()?;
        let are_told_apart = settings.is_some_and(|it| it.tell_replicas_apart(&first));
        // Which of a ReplicaSet's pods are its first replicas was settled when they were made.
        let mut replicas: Vec<_> = workload.replicas.iter().map(|&it| (floors(it), it)).collect();
        replicas.sort_by_key(|&(floors, it)| (&it.manifest.controller, std::cmp::Reverse(floors)));

        let mut cohorts = BTreeMap::new();
        for siblings in replicas.chunk_by(|left, right| left.1.manifest.controller == right.1.manifest.controller) {
            for (index, &(floors, replica)) in siblings.iter().enumerate() {
                let among_siblings = if floors > 0 { siblings.partition_point(|it| it.0 > floors) } else { index };
                let position =
                    if are_told_apart { replica.pod()?.ordinal().unwrap_or(among_siblings as u32) } else { 0 };
                let running = &replica.resident.pod;
                let is_shared =
                    |&(key, value): &(&str, &str)| !PER_POD_LABELS.contains(&key) && value != replica.name();
                let labels: Vec<_> = running.labels().iter().filter(is_shared).collect();
                let key = (position, &replica.owner, labels, running.annotations().get(RECORD).map(str::to_owned));
                cohorts.entry(key).or_insert(Self { position, replicas: Vec::new() }).replicas.push(replica);
            }
        }
        Ok(cohorts.into_values().collect())
    }

    pub fn with_successor<T>(
        &self,
        settings: &Settings,
        survey: &Survey<'_>,
        look: impl FnOnce(Successor<'_>) -> Result<T>,
    ) -> Result<T> {
        let replica = self.replicas[0];
        let (origin, written) = match survey.templates.get(&replica.owner) {
            Some(template) => (&template.origin, from_template(template, replica, survey)),
            None => (&replica.manifest.origin, as_written(replica)),
        };
        let (json, namespace) = (to_raw_value(&written.with_context(|| origin.clone())?)?, replica.resident.namespace);
        let object = Object::read(Kind::Pod, &json)?;
        let action = Action::CreateReplica { pod: &object, ordinal: self.position };
        let decision = decide(&Request { namespace, user: User::named(CONTROLLER), action }, settings, survey.cluster)?;
        look(Successor { pod: &edited(object.pod(namespace)?, &decision.edits), decision: &decision })
    }

    /// What the audit scanner would find in the running pod.
    pub fn audit(&self, settings: &Settings, survey: &Survey<'_>) -> Result<Decision, Error> {
        let Replica { object, resident, .. } = self.replicas[0];
        let action = Action::CreateReplica { pod: object, ordinal: self.position };
        decide(&Request { namespace: resident.namespace, user: User::default(), action }, settings, survey.cluster)
    }
}

pub fn edited<'a>(mut pod: Pod<'a>, edits: &[Edit]) -> Pod<'a> {
    for edit in edits {
        edit.change.apply(&mut pod);
    }
    pod
}

impl Successor<'_> {
    /// What the policy would add, and the running pod lacks.
    pub fn missing(&self, running: &Pod<'_>) -> Vec<Drift> {
        added_only_to(self.pod, running)
    }

    /// What the policy once added, and would not now.
    pub fn stale(&self, running: &Pod<'_>) -> Vec<Drift> {
        added_only_to(running, self.pod)
    }
}

fn added_only_to(pod: &Pod<'_>, other: &Pod<'_>) -> Vec<Drift> {
    let others = record::rules(other);
    let drift = |Rule { at, text, added_by }: Rule<'_>| Some(Drift { at, rule: text, setting: added_by?.to_owned() });
    record::rules(pod)
        .into_iter()
        .filter(|rule| others.iter().all(|it| it.text != rule.text))
        .filter_map(drift)
        .collect()
}

/// How many `firstReplicas` it is within.
fn floors(replica: &Replica<'_>) -> usize {
    record::lines(replica.resident.pod.annotations()).filter(|(rule, _)| *rule == FIRST_REPLICA).count()
}

/// In the replica's own revision, so that its rules count the replica's siblings.
fn from_template(template: &Manifest, replica: &Replica<'_>, survey: &Survey<'_>) -> Result<Value> {
    let (running, workload) = (replica.pod()?, template.value()?);
    request::check_shape(&workload)?;
    let mut pod = request::nth_pod(&workload, running.ordinal())?;
    for (key, hash) in running.labels.iter().filter(|(key, _)| TEMPLATE_HASHES.contains(key)) {
        pod["metadata"]["labels"][key] = hash.into();
    }
    Ok(request::with_runtime_class(pod, survey.cluster))
}

/// Without a template to read, the pod less what the policy and the scheduler gave it.
fn as_written(replica: &Replica<'_>) -> Result<Value> {
    let forget = Change::Annotate { key: RECORD, value: None };
    let changes = [forget].into_iter().chain(record::remove_recorded(&mut replica.pod()?));
    let edits: Vec<_> = changes.map(Change::as_upkeep).collect();
    let mut written: Value =
        serde_json::from_str(&pod_placement::edited(replica.manifest.json().get(), Kind::Pod, &edits)?)?;
    written["spec"]["nodeName"] = Value::Null;
    Ok(written)
}
