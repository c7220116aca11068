//! What a deployment must provide for some settings to work, whichever overrides match.

use super::document::Settings;
use super::layer::{Capacity, HighAvailability, Layer, OnViolation};
use super::nodes::NodeField;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Needs {
    /// A limit on tolerations, nodes or `nodeName`, which no pod may get past.
    pub limits: bool,
    /// A hard rule, or a toleration, that a pod must not go without.
    pub essential_rules: bool,
    /// A rule that counts a pod's peers. A StatefulSet's are found by reading it.
    pub peers: bool,
    /// Any rule about a single pod, as against `capacity` and `keepSpread`.
    pub pod_rules: bool,
    pub namespaces: bool,
    pub capacity: bool,
    pub karpenter: bool,
    pub keep_spread: bool,
    /// `firstReplicas`, which reads a Deployment's other pods.
    pub siblings: bool,
    /// Whether any pod may be changed.
    pub mutation: bool,
    /// Whether any violation may be refused.
    pub refusal: bool,
}

impl Needs {
    /// Whether a pod that the policy has not seen must be kept out.
    pub fn fails_closed(self) -> bool {
        (self.limits || self.essential_rules) && (self.mutation || self.refusal)
    }
}

impl Settings {
    pub fn needs(&self) -> Needs {
        let any = |test: fn(&Layer) -> bool| self.layers().any(test);
        let highly_available = any(|layer| layer.high_availability.is_some_and(|it| it != HighAvailability::False));
        let limits = self.namespace_annotations || any(sets_a_limit);
        let essential_rules = any(|layer| {
            layer.spread.iter().any(|list| list.iter().any(|entry| entry.is_hard()))
                || layer.anti_affinity.iter().any(|list| list.iter().any(|entry| entry.is_hard()))
                || layer.tolerations.iter().flat_map(|lists| &lists.add).any(|list| !list.items.is_empty())
        });
        let peers = highly_available
            || any(|layer| {
                layer.spread.iter().any(|list| !list.is_empty())
                    || layer.anti_affinity.iter().any(|list| list.iter().any(|entry| entry.away_from().is_none()))
            });
        let preferences = any(|layer| {
            layer.anti_affinity.iter().any(|list| !list.is_empty())
                || layer.nodes.iter().any(|nodes| nodes.entries(NodeField::Prefer).next().is_some())
        });
        let siblings = any(|layer| layer.is_floor);
        Needs {
            limits,
            essential_rules,
            peers,
            pod_rules: limits || essential_rules || peers || preferences || siblings,
            namespaces: self.namespace_annotations
                || self.overrides.iter().any(|each| each.matcher.namespace_selector.get().is_some()),
            capacity: any(|layer| layer.capacity.is_some_and(|mode| mode != Capacity::Ignore)),
            karpenter: any(|layer| layer.autoscaler.iter().any(|autoscaler| autoscaler.karpenter == Some(true))),
            keep_spread: any(|layer| layer.keep_spread == Some(true))
                || (highly_available && self.base.keep_spread.is_none()),
            siblings,
            mutation: self.base.mutate != Some(false) || any(|layer| layer.mutate == Some(true)),
            refusal: self.base.on_violation != Some(OnViolation::Warn)
                || any(|layer| layer.on_violation == Some(OnViolation::Deny)),
        }
    }
}

fn sets_a_limit(layer: &Layer) -> bool {
    let on_nodes = layer.nodes.iter().any(|nodes| {
        let mut entries = nodes.entries(NodeField::Require).chain(nodes.entries(NodeField::Deny));
        entries.any(|(_, values)| !values.all().is_empty() || values.pod_label().is_some())
            || nodes.allow_keys.iter().any(|globs| !globs.matches_everything())
    });
    let on_tolerations = layer.tolerations.iter().any(|lists| {
        lists.allow.iter().any(|list| !list.items.iter().any(|entry| entry.is_everything()))
            || lists.deny.iter().any(|list| !list.items.is_empty())
    });
    on_nodes || on_tolerations || layer.allow_node_name == Some(false)
}
