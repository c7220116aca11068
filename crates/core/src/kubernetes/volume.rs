//! Where a bound volume lets its pod run.

use k8s_openapi::api::core::v1::VolumeNodeAffinity;
use serde::Deserialize;

use super::NodeSelection;
use super::node::NameAndLabels;
use crate::json::Text;

/// A PersistentVolumeClaim.
#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub struct Claim<'a> {
    metadata: NameAndLabels<'a>,
    spec: Option<ClaimSpec<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
struct ClaimSpec<'a> {
    #[serde(default)]
    volume_name: Text<'a>,
}

impl Claim<'_> {
    pub const FIELDS: &'static [&'static str] = &["metadata.name", "spec.volumeName"];

    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// The PersistentVolume that it is bound to.
    pub fn volume(&self) -> Option<&str> {
        Some(&*self.spec.as_ref()?.volume_name).filter(|name| !name.is_empty())
    }
}

/// A PersistentVolume.
#[derive(Deserialize)]
pub struct Volume {
    spec: Option<VolumeSpec>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct VolumeSpec {
    node_affinity: Option<VolumeNodeAffinity>,
}

impl Volume {
    /// The nodes that can attach it, unless all can.
    pub fn nodes(self) -> Option<NodeSelection<'static>> {
        Some(Some(self.spec?.node_affinity?.required?).into())
    }
}
