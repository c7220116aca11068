//! What a controller gives the pods that it makes from a template.

use super::names::{COMPLETION_INDEX, DEPLOYMENT_HASH, POD_INDEX, POD_NAME, REVISION_HASH, ROLLOUT_HASH};
use super::{Kind, Object, Owner};

/// Stands for a value that the controller has yet to compute. It is a valid label value.
const GENERATED: &str = "GENERATED";

#[derive(Debug)]
pub struct Replica<'a> {
    /// The pod's name, where the API server does not generate it.
    pub name: Option<String>,
    pub owner: Owner<'a>,
    /// Labels to set over the template's.
    pub labels: Vec<(&'static str, String)>,
}

impl<'a> Object<'a> {
    /// The workload's pod with this ordinal. A Pod has none.
    pub fn replica(&self, ordinal: u32) -> Option<Replica<'a>> {
        let generated = |key| (key, GENERATED.to_owned());
        let (mut name, mut owner_name) = (None, self.name().to_owned());
        let (owner_kind, labels) = match self.kind {
            Kind::Pod => return None,
            Kind::Deployment | Kind::Other("Rollout") => {
                owner_name = format!("{owner_name}-{GENERATED}");
                let hash = if self.kind == Kind::Deployment { DEPLOYMENT_HASH } else { ROLLOUT_HASH };
                (Kind::ReplicaSet, vec![generated(hash)])
            }
            Kind::ReplicaSet | Kind::ReplicationController | Kind::Other(_) => (self.kind, Vec::new()),
            Kind::DaemonSet => (self.kind, vec![generated(REVISION_HASH), generated("pod-template-generation")]),
            Kind::StatefulSet => {
                let own = name.insert(format!("{owner_name}-{ordinal}")).clone();
                (self.kind, vec![generated(REVISION_HASH), (POD_NAME, own), (POD_INDEX, ordinal.to_string())])
            }
            Kind::Job | Kind::CronJob => (Kind::Job, self.job_labels(ordinal)),
        };
        let owner = Owner {
            api_version: format!("{}/v1", owner_kind.group()).trim_start_matches('/').to_owned().into(),
            kind: owner_kind.name().into(),
            name: owner_name.into(),
            controller: Some(true),
        };
        Some(Replica { name, owner, labels })
    }

    fn job_labels(&self, ordinal: u32) -> Vec<(&'static str, String)> {
        let job = if self.kind == Kind::Job && !self.name().is_empty() { self.name() } else { GENERATED };
        let mut labels = Vec::new();
        if !self.workload.manual_selector.read_or_default::<bool>() {
            labels.extend(["job-name", "batch.kubernetes.io/job-name"].map(|key| (key, job.to_owned())));
            labels.extend(["controller-uid", "batch.kubernetes.io/controller-uid"].map(|key| (key, GENERATED.into())));
        }
        labels.extend(self.indexed_completions().map(|_| (COMPLETION_INDEX, ordinal.to_string())));
        labels
    }
}
