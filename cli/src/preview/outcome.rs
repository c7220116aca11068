//! How one workload fares. These types are the JSON output, so their fields must stay.

use json_patch::Patch;
use pod_placement_core::{Exemption, Finding};
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::input::{Id, Origin};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    #[serde(flatten)]
    pub id: Id,
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(flatten)]
    pub standing: Standing,
    /// The first replica's.
    #[serde(flatten)]
    pub change: Change,
    /// Each kind of replica, where there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replicas: Vec<Replica>,
    /// Under the earlier settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Standing>,
}

/// All that is said of a workload, as against what is done to its pods.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    pub overrides: Vec<String>,
    #[serde(serialize_with = "in_words")]
    pub exempt: Option<Exemption>,
    pub warnings: Vec<String>,
    pub refusal: Option<String>,
    /// Whether a pod that dies would not be replaced.
    pub pods_refused: bool,
    /// Why the settings would leave some of its pods with no node.
    pub no_node: Option<String>,
    /// All of them, where `warnings` and `refusal` stop at ten.
    pub findings: Vec<Finding>,
    /// The lowest ordinal and the count of each kind of replica, where there are several.
    #[serde(skip)]
    pub kinds: Vec<(u32, u32)>,
    /// What `capacity` finds, or would if it were on.
    #[serde(skip)]
    pub on_nodes: Vec<Finding>,
}

#[derive(Clone, Default, Serialize)]
pub struct Change {
    /// Against the pod, or against a DaemonSet.
    pub patch: Patch,
    /// From the pod as it was written or, if there are earlier settings, as they leave it.
    pub diff: Vec<String>,
}

#[derive(Serialize)]
pub struct Replica {
    pub ordinal: u32,
    pub count: u32,
    pub overrides: Vec<String>,
    #[serde(flatten)]
    pub change: Change,
}

/// A pod, or a DaemonSet's template, on each side of admission.
pub struct Admitted {
    pub written: Value,
    pub placed: Value,
}

impl Outcome {
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        [&self.change].into_iter().chain(self.replicas.iter().map(|replica| &replica.change))
    }

    pub fn is_changed(&self) -> bool {
        self.changes().any(|change| !change.diff.is_empty() || (self.before.is_none() && !change.patch.is_empty()))
    }

    /// From its outcome under the earlier settings. With none, every outcome is news.
    pub fn differs(&self) -> bool {
        self.before.as_ref().is_none_or(|before| self.is_changed() || !before.comes_to_the_same(&self.standing))
    }
}

impl Standing {
    /// Messages name overrides and list what is allowed, so they change with settings that do not bear on the workload.
    fn comes_to_the_same(&self, other: &Self) -> bool {
        let gist = |standing: &Self| {
            let findings = standing.findings.iter().map(|finding| {
                (finding.code, finding.severity, finding.path.clone(), finding.shortage.as_ref().map(|it| it.pending))
            });
            findings.collect::<Vec<_>>()
        };
        (self.exempt.is_some(), &self.kinds, gist(self)) == (other.exempt.is_some(), &other.kinds, gist(other))
    }
}

fn in_words<S: Serializer>(exemption: &Option<Exemption>, serializer: S) -> Result<S::Ok, S::Error> {
    exemption.as_ref().map(ToString::to_string).serialize(serializer)
}
