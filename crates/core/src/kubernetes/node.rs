//! The parts of a Node that decide whether a pod may run on it.

use std::fmt::{self, Display};

use serde::Deserialize;

use super::{Effect, Labels, Quantity};
use crate::json::{Entries, Text};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Written<'a>", bound = "'de: 'a")]
pub struct Node<'a> {
    pub name: Text<'a>,
    pub labels: Labels<'a>,
    /// Only those that keep a new pod off.
    pub taints: Vec<Taint<'a>>,
    pub cordoned: bool,
    /// Empty where the size is not known, as in a manifest.
    pub allocatable: Vec<(Text<'a>, Quantity)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(bound = "'de: 'a")]
pub struct Taint<'a> {
    pub key: Text<'a>,
    #[serde(default)]
    pub value: Text<'a>,
    pub effect: Text<'a>,
}

impl Node<'_> {
    /// The fields that are read, as Kubewarden's field masks name them.
    pub const FIELDS: &'static [&'static str] =
        &["metadata.labels", "metadata.name", "spec.taints", "spec.unschedulable", "status.allocatable"];

    /// How much of a resource it has, if that is known. A kubelet leaves out only the extended ones.
    pub fn has_of(&self, resource: &str) -> Option<Quantity> {
        let is_absent =
            || !self.allocatable.is_empty() && (resource.contains('/') || resource.starts_with("hugepages-"));
        let listed = self.allocatable.iter().find(|(name, _)| **name == *resource);
        listed.map(|&(_, amount)| amount).or_else(|| is_absent().then_some(Quantity::ZERO))
    }
}

impl Taint<'_> {
    pub fn repels(&self) -> bool {
        matches!(Effect::parse(&self.effect), Effect::NoSchedule | Effect::NoExecute)
    }
}

/// In the syntax of `kubectl taint`.
impl Display for Taint<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.value {
            "" => write!(f, "{}:{}", &*self.key, &*self.effect),
            value => write!(f, "{}={value}:{}", &*self.key, &*self.effect),
        }
    }
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct Written<'a> {
    metadata: NameAndLabels<'a>,
    spec: Option<Spec<'a>>,
    status: Option<Status<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct NameAndLabels<'a> {
    pub name: Text<'a>,
    pub labels: Labels<'a>,
}

#[derive(Default, Deserialize)]
#[serde(bound = "'de: 'a")]
struct Spec<'a> {
    taints: Option<Vec<Taint<'a>>>,
    unschedulable: Option<bool>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct Status<'a> {
    allocatable: Option<Entries<'a, Quantity>>,
}

impl<'a> From<Written<'a>> for Node<'a> {
    fn from(Written { metadata, spec, status }: Written<'a>) -> Self {
        let spec = spec.unwrap_or_default();
        Self {
            name: metadata.name,
            labels: metadata.labels,
            taints: spec.taints.into_iter().flatten().filter(Taint::repels).collect(),
            cordoned: spec.unschedulable == Some(true),
            allocatable: status.and_then(|status| status.allocatable).map_or(Vec::new(), |amounts| amounts.0),
        }
    }
}
