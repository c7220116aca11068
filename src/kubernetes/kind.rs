//! The kinds of object that hold a pod, and what their controllers add to it.

use super::names::{COMPLETION_INDEX, DEPLOYMENT_HASH, POD_INDEX, POD_NAME, REVISION_HASH, ROLLOUT_HASH};

/// Stands for a value that the controller has yet to compute. It is a valid label value.
const GENERATED: &str = "GENERATED";

/// The kind of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the built-in kinds go by their own names")]
pub enum Kind<'a> {
    Pod,
    Deployment,
    StatefulSet,
    ReplicaSet,
    ReplicationController,
    DaemonSet,
    Job,
    CronJob,
    /// Any other kind. It is a workload if it has a pod template at `spec.template`.
    Other(&'a str),
}

/// The fields of a Job's spec that change its pods' labels.
#[derive(Clone, Copy, Debug, Default)]
pub struct JobOptions {
    /// `manualSelector: true`
    pub manual_selector: bool,
    /// `completionMode: Indexed`
    pub indexed: bool,
}

/// What a controller gives the first pod that it makes from a template.
#[derive(Debug)]
pub struct Replica<'a> {
    /// The pod's name, where the API server does not generate it.
    pub name: Option<String>,
    /// The kind in the pod's controller reference.
    pub owner_kind: &'a str,
    /// Labels to set over the template's.
    pub labels: Vec<(&'static str, String)>,
}

impl<'a> Kind<'a> {
    /// The kind with this API group and name.
    pub fn new(group: &str, name: &'a str) -> Self {
        match (group, name) {
            ("", "Pod") => Self::Pod,
            ("", "ReplicationController") => Self::ReplicationController,
            ("apps", "Deployment") => Self::Deployment,
            ("apps", "StatefulSet") => Self::StatefulSet,
            ("apps", "ReplicaSet") => Self::ReplicaSet,
            ("apps", "DaemonSet") => Self::DaemonSet,
            ("batch", "Job") => Self::Job,
            ("batch", "CronJob") => Self::CronJob,
            _ => Self::Other(name),
        }
    }

    /// The path from the object to the pod's `metadata` and `spec`.
    pub fn template_path(self) -> &'static [&'static str] {
        match self {
            Self::Pod => &[],
            Self::CronJob => &["spec", "jobTemplate", "spec", "template"],
            _ => &["spec", "template"],
        }
    }

    /// Whether the policy edits objects of this kind. Any other workload's pods are edited instead.
    pub fn is_mutated(self) -> bool {
        matches!(self, Self::Pod | Self::DaemonSet)
    }

    /// The first pod of the workload named `workload`. A Pod has none.
    pub fn replica(self, workload: &str, job: JobOptions) -> Option<Replica<'a>> {
        let generated = |key| (key, GENERATED.to_owned());
        let mut name = None;
        let (owner_kind, labels) = match self {
            Self::Pod => return None,
            Self::Deployment => ("ReplicaSet", vec![generated(DEPLOYMENT_HASH)]),
            Self::Other("Rollout") => ("ReplicaSet", vec![generated(ROLLOUT_HASH)]),
            Self::ReplicaSet => ("ReplicaSet", Vec::new()),
            Self::ReplicationController => ("ReplicationController", Vec::new()),
            Self::Other(kind) => (kind, Vec::new()),
            Self::DaemonSet => ("DaemonSet", vec![generated(REVISION_HASH), generated("pod-template-generation")]),
            Self::StatefulSet => {
                let first = name.insert(format!("{workload}-0")).clone();
                ("StatefulSet", vec![generated(REVISION_HASH), (POD_NAME, first), (POD_INDEX, "0".to_owned())])
            }
            Self::Job | Self::CronJob => {
                let job_name = if self == Self::Job && !workload.is_empty() { workload } else { GENERATED };
                let mut labels = Vec::new();
                if !job.manual_selector {
                    labels.extend(["job-name", "batch.kubernetes.io/job-name"].map(|key| (key, job_name.to_owned())));
                    labels.extend(["controller-uid", "batch.kubernetes.io/controller-uid"].map(generated));
                }
                labels.extend(job.indexed.then(|| (COMPLETION_INDEX, "0".to_owned())));
                ("Job", labels)
            }
        };
        Some(Replica { name, owner_kind, labels })
    }
}
