//! All that the policy can do to a pod. Nothing here can remove a rule.

use k8s_openapi::api::core::v1::{
    NodeSelectorRequirement, PodAffinityTerm, PreferredSchedulingTerm, TopologySpreadConstraint,
    WeightedPodAffinityTerm,
};

use crate::kubernetes::Toleration;

#[derive(Default)]
pub struct Edits {
    pub spread: Vec<TopologySpreadConstraint>,
    pub required_anti_affinity: Vec<PodAffinityTerm>,
    pub preferred_anti_affinity: Vec<WeightedPodAffinityTerm>,
    /// Requirements for the required node selector term at each index. A pod with no terms gets term 0.
    pub narrowed_terms: Vec<(usize, Vec<NodeSelectorRequirement>)>,
    pub preferred_nodes: Vec<PreferredSchedulingTerm>,
    pub tolerations: Vec<Toleration>,
    /// New seconds for the API server's own toleration at each index.
    pub failover_seconds: Vec<(usize, Option<i64>)>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.spread.is_empty()
            && self.required_anti_affinity.is_empty()
            && self.preferred_anti_affinity.is_empty()
            && self.narrowed_terms.is_empty()
            && self.preferred_nodes.is_empty()
            && self.tolerations.is_empty()
            && self.failover_seconds.is_empty()
    }
}
