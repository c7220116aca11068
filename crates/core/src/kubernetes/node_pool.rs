//! A Karpenter NodePool.

use k8s_openapi::api::core::v1::NodeSelectorRequirement;
use serde::Deserialize;

use super::names::KARPENTER_POOL;
use super::node::NameAndLabels;
use super::status::Status;
use super::{Requirement, Taint};
use crate::json::Text;

#[derive(Deserialize)]
#[serde(from = "Written<'a>", bound = "'de: 'a")]
pub struct NodePool<'a> {
    pub name: Text<'a>,
    /// Its requirements and its template's labels, which both hold.
    pub requirements: Vec<Requirement>,
    /// Without its `startupTaints`, which go away by themselves.
    pub taints: Vec<Taint<'a>>,
    /// Karpenter makes no nodes from a pool that is being deleted, or that it has found fault with.
    pub is_stopped: bool,
    /// A static pool keeps this many nodes, whatever pods wait.
    pub replicas: Option<u32>,
}

impl NodePool<'_> {
    pub const FIELDS: &'static [&'static str] =
        &["metadata", "spec.replicas", "spec.template", "status.conditions.status", "status.conditions.type"];
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Written<'a> {
    metadata: Metadata<'a>,
    spec: Spec<'a>,
    status: Status<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Metadata<'a> {
    name: Text<'a>,
    deletion_timestamp: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Spec<'a> {
    replicas: Option<u32>,
    template: Template<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Template<'a> {
    metadata: NameAndLabels<'a>,
    spec: NodeSpec<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct NodeSpec<'a> {
    requirements: Vec<NodeSelectorRequirement>,
    taints: Vec<Taint<'a>>,
}

impl<'a> From<Written<'a>> for NodePool<'a> {
    fn from(Written { metadata, spec, status }: Written<'a>) -> Self {
        let replicas = spec.replicas;
        let Template { metadata: NameAndLabels { labels, .. }, spec } = spec.template;
        let labels = labels.iter().chain([(KARPENTER_POOL, &*metadata.name)]);
        let labels = labels.map(|(key, value)| Requirement::equals(key, value));
        Self {
            requirements: labels.chain(spec.requirements.into_iter().map(Into::into)).collect(),
            taints: spec.taints.into_iter().filter(Taint::repels).collect(),
            is_stopped: status.denies("Ready") || !metadata.deletion_timestamp.is_empty(),
            replicas,
            name: metadata.name,
        }
    }
}
