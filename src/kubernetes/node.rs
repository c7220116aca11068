//! The parts of a Node that decide whether a pod may run on it.

use std::fmt::{self, Display};

use serde::Deserialize;

use super::{Effect, Labels};
use crate::json::Text;

#[derive(Deserialize)]
pub struct Node<'a> {
    #[serde(borrow)]
    metadata: Metadata<'a>,
    #[serde(borrow)]
    spec: Option<Spec<'a>>,
}

#[derive(Deserialize)]
struct Metadata<'a> {
    #[serde(borrow, default)]
    name: Text<'a>,
    #[serde(borrow, default)]
    labels: Labels<'a>,
}

#[derive(Deserialize)]
struct Spec<'a> {
    #[serde(borrow)]
    taints: Option<Vec<Taint<'a>>>,
    unschedulable: Option<bool>,
}

#[derive(Deserialize)]
pub struct Taint<'a> {
    #[serde(borrow)]
    pub key: Text<'a>,
    #[serde(borrow)]
    pub value: Option<Text<'a>>,
    #[serde(borrow)]
    pub effect: Text<'a>,
}

impl<'a> Node<'a> {
    /// The fields above, as Kubewarden's field masks name them.
    pub const FIELDS: [&'static str; 4] = ["metadata.labels", "metadata.name", "spec.taints", "spec.unschedulable"];

    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    pub fn labels(&self) -> &Labels<'a> {
        &self.metadata.labels
    }

    pub fn is_cordoned(&self) -> bool {
        self.spec.as_ref().is_some_and(|spec| spec.unschedulable == Some(true))
    }

    /// The taints that keep a new pod off.
    pub fn repelling_taints(&self) -> impl Iterator<Item = &Taint<'a>> {
        let taints = self.spec.iter().flat_map(|spec| spec.taints.iter().flatten());
        taints.filter(|taint| matches!(Effect::parse(&taint.effect), Effect::NoSchedule | Effect::NoExecute))
    }
}

/// In the syntax of `kubectl taint`.
impl Display for Taint<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value.as_deref().unwrap_or_default() {
            "" => write!(f, "{}:{}", &*self.key, &*self.effect),
            value => write!(f, "{}={value}:{}", &*self.key, &*self.effect),
        }
    }
}
