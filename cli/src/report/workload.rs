//! Groups pods into the workloads whose replicas they are.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::PodCondition;
use pod_placement_core::capacity::fit::Resident;
use pod_placement_core::kubernetes::names::TEMPLATE_HASHES;
use pod_placement_core::kubernetes::{Demand, Kind, Object, Pod, RunningPod};
use pod_placement_core::rules::peers;
use pod_placement_core::settings::{NamespaceRules, Subject};
use pod_placement_core::{Cluster, Fault, Settings};
use serde::Deserialize;

use crate::input::{Id, Manifest};

/// Stands for the kind of an operator's members that share no owner.
const GROUP: &str = "Group";

/// A live pod.
pub struct Replica<'a> {
    pub manifest: &'a Manifest,
    pub object: Object<'a>,
    pub resident: Resident<'a>,
    /// Its controller, with a ReplicaSet traced back to what made it. A bare pod is its own.
    pub owner: Id,
    /// The labels' values that it shares with its operator's other members.
    group: Option<Vec<String>>,
}

/// What only a few pods are asked for.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Stored {
    metadata: Metadata,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    uid: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Vec<PodCondition>,
}

pub struct Workload<'a> {
    pub id: Id,
    /// By name. Never empty.
    pub replicas: Vec<&'a Replica<'a>>,
}

impl<'a> Replica<'a> {
    /// None for a pod that has finished or is being deleted. `last` is the demand of the pod that was read before.
    pub fn read(manifest: &'a Manifest, cluster: &dyn Cluster, last: &mut Arc<Demand>) -> Result<Option<Self>, Fault> {
        let running: RunningPod<'a> = serde_json::from_str(manifest.json().get())?;
        if !running.is_live() {
            return Ok(None);
        }
        let (object, namespace) = (Object::read(Kind::Pod, manifest.json())?, &*manifest.id.namespace);
        let pod = object.pod(namespace)?;
        if **last != *pod.demand() {
            *last = Arc::new(pod.demand().clone());
        }
        let (owner, group, demand) = (owner_of(manifest, &pod), group_of(&pod, cluster), Arc::clone(last));
        Ok(Some(Self { manifest, object, resident: Resident { pod: running, namespace, demand }, owner, group }))
    }

    pub fn name(&self) -> &str {
        &self.manifest.id.name
    }

    /// Read again each time: kept for a whole cluster, these would double the memory.
    pub fn pod(&self) -> Result<Pod<'_>> {
        self.object.pod(self.resident.namespace).with_context(|| self.manifest.origin.clone())
    }

    /// Empty where they cannot be read.
    pub fn conditions(&self) -> Vec<PodCondition> {
        self.stored().status.conditions
    }

    pub fn uid(&self) -> String {
        self.stored().metadata.uid
    }

    fn stored(&self) -> Stored {
        serde_json::from_str(self.manifest.json().get()).unwrap_or_default()
    }

    pub fn is_pending(&self) -> bool {
        self.resident.pod.node_name().is_none()
    }
}

fn owner_of(manifest: &Manifest, pod: &Pod<'_>) -> Id {
    let (Some(controller), Some(kind)) = (&manifest.controller, pod.workload_kind()) else {
        return manifest.id.clone();
    };
    let without_hash = |key: &&str| controller.name.strip_suffix(pod.labels.get(key)?)?.strip_suffix('-');
    match TEMPLATE_HASHES.iter().find_map(without_hash).filter(|_| kind != controller.kind) {
        Some(name) => Id { kind: kind.to_owned(), namespace: controller.namespace.clone(), name: name.to_owned() },
        None => controller.clone(),
    }
}

fn group_of(pod: &Pod<'_>, cluster: &dyn Cluster) -> Option<Vec<String>> {
    // A setup Job has its member's labels, and is no replica.
    if !peers::is_operators_member(pod) || pod.is_owned_by(Kind::Job) {
        return None;
    }
    let (settings, rules) = (Settings::parse("{}").ok()?, NamespaceRules::default());
    let selector = peers::selector(pod, &settings.effective(Subject::of(pod), &rules).ok()?, cluster)?;
    Some(selector.labels.into_values().collect())
}

impl<'a> Workload<'a> {
    pub fn group(replicas: impl Iterator<Item = &'a Replica<'a>>) -> Vec<Self> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for replica in replicas {
            let key = (replica.resident.namespace, replica.group.as_ref().ok_or(&replica.owner));
            groups.entry(key).or_default().push(replica);
        }
        groups.into_values().map(Self::new).collect()
    }

    fn new(mut replicas: Vec<&'a Replica<'a>>) -> Self {
        replicas.sort_by_key(|replica| replica.name());
        let first = replicas[0];
        let id = match &first.group {
            Some(values) if replicas.iter().any(|each| each.owner != first.owner) => {
                Id { kind: GROUP.to_owned(), name: values.join("."), ..first.owner.clone() }
            }
            _ => first.owner.clone(),
        };
        Self { id, replicas }
    }

    /// Whether its pods stand in for each other. A Job's and a DaemonSet's do not.
    pub fn is_service(&self) -> bool {
        !matches!(&*self.id.kind, "Job" | "DaemonSet" | "Node")
    }

    pub fn is_operators(&self) -> bool {
        self.replicas[0].group.is_some()
    }

    pub fn is_bare_pod(&self) -> bool {
        self.id.kind == "Pod" && !self.is_operators()
    }
}
