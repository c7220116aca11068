//! The parts of an object's `metadata` that bear on placement.

use serde::{Deserialize, Serialize};

use super::Kind;
use crate::json::{Raw, Text};

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Metadata<'a> {
    pub name: Text<'a>,
    pub labels: Raw<'a>,
    pub annotations: Raw<'a>,
    pub owner_references: Raw<'a>,
}

/// An owner reference.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Owner<'a> {
    pub api_version: Text<'a>,
    pub kind: Text<'a>,
    pub name: Text<'a>,
    pub controller: Option<bool>,
}

impl<'a> Owner<'a> {
    pub fn controller_among(owners: Vec<Self>) -> Option<Self> {
        owners.into_iter().find(|owner| owner.controller == Some(true))
    }

    /// Its kind, if that is one of these. Other projects have a StatefulSet too.
    pub fn built_in(&self, kinds: &[Kind<'static>]) -> Option<Kind<'static>> {
        let group = self.api_version.split_once('/').map_or("", |(group, _)| group);
        kinds.iter().copied().find(|kind| kind.name() == &*self.kind && kind.group() == group)
    }

    /// Its kind, if it makes interchangeable pods and removes them by their deletion cost.
    pub fn as_replica_set(&self) -> Option<Kind<'static>> {
        self.built_in(&[Kind::ReplicaSet, Kind::ReplicationController])
    }
}
