//! An entry of `spread`.

use k8s_openapi::api::core::v1::TopologySpreadConstraint;
use serde::Deserialize;

use super::loose::{Choice, Scalar, choice};
use crate::kubernetes::{Selector, Strength};

choice!(WhenUnsatisfiable { ScheduleAnyway, DoNotSchedule });
choice!(InclusionPolicy { Honor, Ignore });

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SpreadEntry {
    /// `zone`, `hostname`, or any other node label key.
    pub(super) topology_key: Scalar,
    /// Default: 1.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    max_skew: Option<i32>,
    /// Default: ScheduleAnyway.
    when_unsatisfiable: Option<WhenUnsatisfiable>,
    /// Only with DoNotSchedule.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub(super) min_domains: Option<i32>,
    /// As in Kubernetes.
    node_affinity_policy: Option<InclusionPolicy>,
    /// Default: Honor with DoNotSchedule, else as in Kubernetes.
    node_taints_policy: Option<InclusionPolicy>,
}

impl SpreadEntry {
    /// A soft entry that the policy adds of its own accord.
    pub fn soft(max_skew: i32) -> Self {
        Self { max_skew: Some(max_skew), ..Self::default() }
    }

    pub fn strength(&self) -> Strength {
        if self.is_hard() { Strength::Required } else { Strength::Preferred }
    }

    pub fn max_skew(&self) -> i32 {
        self.max_skew.unwrap_or(1)
    }

    /// Whether the pod stays Pending unless its own node selection leaves it several domains.
    pub fn needs_several_domains(&self) -> bool {
        self.min_domains > Some(1) && self.node_affinity_policy != Some(InclusionPolicy::Ignore)
    }

    pub fn is_hard(&self) -> bool {
        self.when_unsatisfiable == Some(WhenUnsatisfiable::DoNotSchedule)
    }

    pub fn to_constraint(&self, key: &str, peers: &Selector) -> TopologySpreadConstraint {
        // Without Honor, a tainted or failed node would count as an empty domain and block the rest.
        let taints_policy = self.node_taints_policy.or(self.is_hard().then_some(InclusionPolicy::Honor));
        TopologySpreadConstraint {
            topology_key: key.to_owned(),
            label_selector: Some(peers.into()),
            max_skew: self.max_skew(),
            when_unsatisfiable: self.when_unsatisfiable.unwrap_or(WhenUnsatisfiable::ScheduleAnyway).name().to_owned(),
            min_domains: self.min_domains,
            node_affinity_policy: self.node_affinity_policy.map(|policy| policy.name().to_owned()),
            node_taints_policy: taints_policy.map(|policy| policy.name().to_owned()),
            match_label_keys: None,
        }
    }
}
