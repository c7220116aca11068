//! The `autoscaler` settings.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::loose::{List, Scalar, Strings};
use super::tolerations::TolerationList;
use crate::kubernetes::{Quantity, Taint};

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Autoscaler {
    /// Read Karpenter's NodePools.
    pub(super) karpenter: Option<bool>,
    /// The groups of nodes that may grow.
    pub(super) pools: Option<List<PoolEntry>>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PoolEntry {
    /// Appears in messages.
    pub(super) name: Scalar,
    /// Its nodes' labels: for each key a value, or a list of those that a new node may have.
    pub(super) labels: Option<BTreeMap<String, Strings>>,
    /// Its nodes' taints, each as key=value:Effect.
    pub(super) taints: Option<TolerationList>,
    /// What one node has to give. Default: any size. With it, an extended resource that is not listed is absent.
    pub allocatable: Option<BTreeMap<String, Quantity>>,
    /// With the nodes that exist. Default: no limit.
    pub max_nodes: Option<u32>,
}

impl PoolEntry {
    pub fn name(&self) -> &str {
        &self.name.0
    }

    pub fn labels(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.labels.iter().flatten().map(|(key, values)| (&**key, &**values))
    }

    /// Those that keep a new pod off.
    pub fn taints(&self) -> Vec<Taint<'_>> {
        let written = self.taints.iter().flat_map(|list| &list.items);
        let taints = written.map(|each| Taint {
            key: each.key.as_str().into(),
            value: each.value.as_str().into(),
            effect: each.effect.name().into(),
        });
        taints.filter(Taint::repels).collect()
    }
}
