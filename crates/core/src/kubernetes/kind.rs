//! The kinds of object that hold a pod.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

const BUILT_IN: [Kind<'static>; 8] = {
    use Kind::*;
    [Pod, Deployment, StatefulSet, ReplicaSet, ReplicationController, DaemonSet, Job, CronJob]
};

impl<'a> Kind<'a> {
    /// The kind with this API group and name.
    pub fn new(group: &str, name: &'a str) -> Self {
        BUILT_IN.into_iter().find(|kind| kind.name() == name && kind.group() == group).unwrap_or(Self::Other(name))
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Pod => "Pod",
            Self::Deployment => "Deployment",
            Self::StatefulSet => "StatefulSet",
            Self::ReplicaSet => "ReplicaSet",
            Self::ReplicationController => "ReplicationController",
            Self::DaemonSet => "DaemonSet",
            Self::Job => "Job",
            Self::CronJob => "CronJob",
            Self::Other(name) => name,
        }
    }

    /// The API group of a built-in kind.
    pub fn group(self) -> &'static str {
        match self {
            Self::Pod | Self::ReplicationController | Self::Other(_) => "",
            Self::Job | Self::CronJob => "batch",
            _ => "apps",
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
}
