//! A stored Pod, as far as it bears on where other pods go.

use std::sync::OnceLock;

use k8s_openapi::api::core::v1::Affinity;
use serde::{Deserialize, Deserializer};

use super::status::Status;
use super::{AffinityTerm, Labels, Owner, Terms};
use crate::json::{Raw, Text};

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub struct RunningPod<'a> {
    metadata: Metadata<'a>,
    #[serde(default)]
    spec: Spec<'a>,
    status: Option<Status<'a>>,
    #[serde(skip)]
    repelling_terms: OnceLock<Vec<AffinityTerm>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Metadata<'a> {
    name: Text<'a>,
    namespace: Text<'a>,
    labels: Labels<'a>,
    annotations: Labels<'a>,
    #[serde(rename = "ownerReferences", deserialize_with = "controller")]
    controller: Option<Owner<'a>>,
    resource_version: Text<'a>,
    deletion_timestamp: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Spec<'a> {
    node_name: Text<'a>,
    affinity: Raw<'a>,
}

fn controller<'de: 'a, 'a, D: Deserializer<'de>>(owners: D) -> Result<Option<Owner<'a>>, D::Error> {
    Ok(Option::deserialize(owners)?.and_then(Owner::controller_among))
}

impl<'a> RunningPod<'a> {
    /// The fields that are read, as Kubewarden's field masks name them. It never prunes `metadata`.
    pub const FIELDS: &'static [&'static str] = &[
        "metadata",
        "spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution",
        "spec.nodeName",
        "status.conditions.status",
        "status.conditions.type",
        "status.phase",
    ];

    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// A manifest may leave it out.
    pub fn namespace(&self) -> Option<&str> {
        Some(&*self.metadata.namespace).filter(|name| !name.is_empty())
    }

    pub fn labels(&self) -> &Labels<'a> {
        &self.metadata.labels
    }

    pub fn annotations(&self) -> &Labels<'a> {
        &self.metadata.annotations
    }

    pub fn controller(&self) -> Option<&Owner<'a>> {
        self.metadata.controller.as_ref()
    }

    pub fn is_owned_by(&self, owner: &Owner<'_>) -> bool {
        self.controller().is_some_and(|own| *own.name == *owner.name && *own.kind == *owner.kind)
    }

    pub fn node_name(&self) -> Option<&str> {
        Some(&*self.spec.node_name).filter(|name| !name.is_empty())
    }

    /// Neither finished nor being deleted.
    pub fn is_live(&self) -> bool {
        self.metadata.deletion_timestamp.is_empty()
            && !self.status.as_ref().is_some_and(|status| matches!(&*status.phase, "Succeeded" | "Failed"))
    }

    /// Whether the scheduler has found no node for it, or is not yet allowed to look.
    pub fn is_held_back(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.denies("PodScheduled"))
    }

    /// Rises with each write to the cluster.
    pub fn version(&self) -> Option<u64> {
        self.metadata.resource_version.parse().ok()
    }

    /// The bytes of its affinity, which bound the work of reading its terms.
    pub fn affinity_size(&self) -> usize {
        self.spec.affinity.text().len()
    }

    /// Its required anti-affinity terms. `namespace` is the pod's own.
    pub fn repelling_terms(&self, namespace: &str) -> &[AffinityTerm] {
        self.repelling_terms.get_or_init(|| {
            let apart = self.spec.affinity.read_or_default::<Affinity>().pod_anti_affinity.unwrap_or_default();
            Terms::new(apart.required_during_scheduling_ignored_during_execution, None, self.labels(), namespace)
                .required
        })
    }
}
