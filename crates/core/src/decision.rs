//! What the policy makes of one request.

use std::fmt::{self, Display};

use crate::cluster::Unavailable;
use crate::edit::Edit;
use crate::{Fault, Finding, Severity};

#[derive(Debug, Default)]
pub struct Decision {
    pub findings: Vec<Finding>,
    /// To be made in order. Only a Pod, a DaemonSet's template and a Binding are ever edited.
    pub edits: Vec<Edit>,
    /// The names of the overrides that matched.
    pub overrides: Vec<String>,
    /// Why the request was not judged, if it was left alone.
    pub exemption: Option<Exemption>,
    /// Each distinct kind of pod that the object stands for.
    pub replicas: Vec<ReplicaKind>,
}

impl Decision {
    pub fn is_refusal(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Refusal)
    }

    pub(crate) fn exempt(exemption: Exemption) -> Self {
        Self { exemption: Some(exemption), ..Self::default() }
    }
}

/// Replicas of one workload that get the same rules.
#[derive(Debug)]
pub struct ReplicaKind {
    /// The lowest ordinal among them. A ReplicaSet's pods count in the order of their creation.
    pub ordinal: u32,
    pub count: u32,
    pub overrides: Vec<String>,
    /// What each such pod will get.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Exemption {
    KubeSystem,
    /// Each of these three has the glob that matched.
    Namespace(String),
    User(String),
    Group(String),
    /// A ReplicaSet or Job whose owner was judged, and whose pods will be.
    Owned,
    DaemonSetPod,
    MirrorPod,
}

impl Display for Exemption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::KubeSystem => f.write_str("kube-system is exempt (exempt.kubeSystem)"),
            Self::Namespace(glob) => write!(f, "its namespace matches {glob:?} in exempt.namespaces"),
            Self::User(glob) => write!(f, "the user matches {glob:?} in exempt.users"),
            Self::Group(glob) => write!(f, "a group of the user matches {glob:?} in exempt.groups"),
            Self::Owned => f.write_str("its owner and its pods are judged instead"),
            Self::DaemonSetPod => f.write_str("its DaemonSet is judged instead"),
            Self::MirrorPod => f.write_str("it mirrors a static pod"),
        }
    }
}

/// Why a request could not be judged.
#[derive(Debug)]
pub enum Error {
    Object(Fault),
    Settings(Fault),
    Cluster { what: String, cause: Unavailable },
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Object(fault)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Object(fault) => write!(f, "cannot read the object: {fault}"),
            Self::Settings(fault) => write!(f, "cannot use the policy's settings: {fault}"),
            Self::Cluster { what, cause } => write!(f, "cannot read {what}: {cause}"),
        }
    }
}

impl std::error::Error for Error {}
