//! Rules that place a pod relative to other pods: spread constraints and affinity terms.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use k8s_openapi::api::core::v1::{PodAffinityTerm, TopologySpreadConstraint};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::names::NAMESPACE_NAME;
use super::{Labels, Operator, Requirement, Selector};
use crate::message::{Quoted, examples};

/// What constraints and terms have in common.
pub struct PodRule {
    pub topology_key: String,
    /// Whether it can leave a pod Pending.
    pub hard: bool,
    /// With `matchLabelKeys` and `mismatchLabelKeys` merged in, as the API server does.
    pub selector: Option<Selector>,
    /// Whether it counts the pod's own peers.
    pub works: bool,
    /// A key in both `matchLabelKeys` and the selector as written.
    pub repeated_key: Option<String>,
}

impl PodRule {
    fn new(
        topology_key: String,
        hard: bool,
        selector: Option<LabelSelector>,
        [same, other]: [Option<Vec<String>>; 2],
        own: &Labels<'_>,
    ) -> Self {
        let mut selector = selector.map(Selector::from);
        let mut repeated_key = None;
        if let Some(Selector(requirements)) = &mut selector {
            if let Some(same) = &same {
                let mut written = BTreeSet::new();
                written.extend(requirements.iter().map(|requirement| requirement.key.as_str()));
                repeated_key = same.iter().find(|key| written.contains(key.as_str())).cloned();
            }
            for (keys, operator) in [(same, Operator::In), (other, Operator::NotIn)] {
                for key in keys.unwrap_or_default() {
                    if let Some(value) = own.get(&key) {
                        requirements.push(Requirement { key, operator, values: vec![value.to_owned()] });
                    }
                }
            }
        }
        let works = selector.as_ref().is_some_and(|selector| selector.selects(own));
        Self { topology_key, hard, selector, works, repeated_key }
    }

    pub fn works_on(&self, key: &str) -> bool {
        self.works && self.topology_key == key
    }

    pub fn reads_value_of(&self, keys: &[&str]) -> bool {
        self.selector.as_ref().is_some_and(|selector| selector.reads_value_of(keys))
    }
}

pub struct SpreadConstraint {
    pub rule: PodRule,
    pub max_skew: i32,
    pub min_domains: i32,
    pub honors_node_affinity: bool,
    pub honors_taints: bool,
}

impl SpreadConstraint {
    pub fn new(given: TopologySpreadConstraint, own: &Labels<'_>) -> Self {
        let hard = given.when_unsatisfiable != "ScheduleAnyway";
        let mut rule =
            PodRule::new(given.topology_key, hard, given.label_selector, [given.match_label_keys, None], own);
        // Here, unlike in affinity, an empty selector counts no pods.
        rule.selector = rule.selector.filter(|selector| !selector.0.is_empty());
        rule.works &= rule.selector.is_some();
        Self {
            rule,
            max_skew: given.max_skew,
            min_domains: given.min_domains.unwrap_or(1),
            honors_node_affinity: given.node_affinity_policy.as_deref() != Some("Ignore"),
            honors_taints: given.node_taints_policy.as_deref() == Some("Honor"),
        }
    }
}

pub struct AffinityTerm {
    pub rule: PodRule,
    /// Sorted, with the pod's own namespace spelt out where the term leaves it implied.
    namespaces: Vec<String>,
    namespace_selector: Option<Selector>,
}

impl AffinityTerm {
    pub fn new(given: PodAffinityTerm, hard: bool, own: &Labels<'_>, own_namespace: &str) -> Self {
        let namespace_selector = given.namespace_selector.map(Selector::from);
        let mut namespaces = given.namespaces.unwrap_or_default();
        if namespaces.is_empty() && namespace_selector.is_none() {
            namespaces.push(own_namespace.to_owned());
        }
        namespaces.sort_unstable();
        namespaces.dedup();

        let keys = [given.match_label_keys, given.mismatch_label_keys];
        let mut rule = PodRule::new(given.topology_key, hard, given.label_selector, keys, own);
        // The name is the only label of the namespace that is known without reading it.
        let by_name = |each: &Requirement| each.key == NAMESPACE_NAME && each.holds(Some(own_namespace));
        rule.works &= namespaces.iter().any(|name| name == own_namespace)
            || namespace_selector.as_ref().is_some_and(|selector| selector.0.iter().all(by_name));
        Self { rule, namespaces, namespace_selector }
    }

    /// Whether both look for the same pods on the same key.
    pub fn has_same_target(&self, other: &Self) -> bool {
        self.rule.topology_key == other.rule.topology_key
            && self.namespaces == other.namespaces
            && self.rule.selector == other.rule.selector
            && self.namespace_selector == other.namespace_selector
    }
}

/// The pods that the term looks for.
impl Display for AffinityTerm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let selector = self.rule.selector.clone().unwrap_or_default();
        write!(f, "{} in ", Quoted(selector))?;
        if !self.namespaces.is_empty() {
            write!(f, "namespace {}", examples(self.namespaces.iter().map(Quoted)))?;
        }
        let joint = if self.namespaces.is_empty() { "" } else { " and " };
        self.namespace_selector
            .iter()
            .try_for_each(|selector| write!(f, "{joint}namespaces matching {}", Quoted(selector)))
    }
}
