//! Rules that place a pod relative to other pods: spread constraints and affinity terms.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use k8s_openapi::api::core::v1::{PodAffinityTerm, TopologySpreadConstraint, WeightedPodAffinityTerm};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::names::{NAMESPACE_NAME, PREFERRED, REQUIRED};
use super::{Labels, Operator, Requirement, Selector};
use crate::message::{Quoted, examples};

/// The API server refuses a pod with a label value this long, so no selector needs copies of one.
const IMPOSSIBLY_LONG: usize = 256;

/// Whether a rule can leave a pod Pending.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Preferred,
    Required,
}

impl Strength {
    /// The name of the list that holds affinity terms of this strength.
    pub fn field(self) -> &'static str {
        match self {
            Self::Preferred => PREFERRED,
            Self::Required => REQUIRED,
        }
    }
}

/// What constraints and terms have in common.
#[derive(Clone, Debug, PartialEq)]
pub struct TopologyRule {
    pub topology_key: String,
    pub strength: Strength,
    /// With `matchLabelKeys` and `mismatchLabelKeys` merged in, as the API server does.
    pub selector: Option<Selector>,
    /// Whether it selects the pod that has it, and so that pod's peers.
    pub selects_self: bool,
    /// A key in both `matchLabelKeys` and the selector as written.
    pub repeated_key: Option<String>,
}

impl TopologyRule {
    fn new(
        topology_key: String,
        strength: Strength,
        selector: Option<LabelSelector>,
        [same, other]: [Option<Vec<String>>; 2],
        own: &Labels<'_>,
    ) -> Self {
        let mut selector = selector.map(Selector::from);
        let mut repeated_key = None;
        if let Some(selector) = &mut selector {
            if let Some(same) = &same {
                let written: BTreeSet<_> = selector.keys().collect();
                repeated_key = same.iter().find(|key| written.contains(key.as_str())).cloned();
            }
            for (keys, operator) in [(same, Operator::In), (other, Operator::NotIn)] {
                for key in keys.into_iter().flat_map(BTreeSet::from_iter) {
                    if let Some(value) = own.get(&key).filter(|value| value.len() < IMPOSSIBLY_LONG) {
                        selector.expressions.push(Requirement { key, operator, values: vec![value.to_owned()] });
                    }
                }
            }
        }
        let selects_self = selector.as_ref().is_some_and(|selector| selector.selects(own));
        Self { topology_key, strength, selector, selects_self, repeated_key }
    }

    pub fn is_hard(&self) -> bool {
        self.strength == Strength::Required
    }

    pub fn selects(&self, labels: &Labels<'_>) -> bool {
        self.selector.as_ref().is_some_and(|selector| selector.selects(labels))
    }

    pub fn selects_self_on(&self, key: &str) -> bool {
        self.selects_self && self.topology_key == key
    }

    pub fn reads_value_of(&self, keys: &[&str]) -> bool {
        self.selector.as_ref().is_some_and(|selector| selector.reads_value_of(keys))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SpreadConstraint {
    pub rule: TopologyRule,
    pub max_skew: i32,
    pub min_domains: i32,
    pub honors_node_affinity: bool,
    pub honors_taints: bool,
}

impl SpreadConstraint {
    pub fn new(given: TopologySpreadConstraint, own: &Labels<'_>) -> Self {
        let strength =
            if given.when_unsatisfiable == "ScheduleAnyway" { Strength::Preferred } else { Strength::Required };
        let keys = [given.match_label_keys, None];
        let mut rule = TopologyRule::new(given.topology_key, strength, given.label_selector, keys, own);
        // Here, unlike in affinity, an empty selector counts no pods.
        rule.selector = rule.selector.filter(|selector| !selector.is_empty());
        rule.selects_self &= rule.selector.is_some();
        Self {
            rule,
            max_skew: given.max_skew,
            min_domains: given.min_domains.unwrap_or(1),
            honors_node_affinity: given.node_affinity_policy.as_deref() != Some("Ignore"),
            honors_taints: given.node_taints_policy.as_deref() == Some("Honor"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct AffinityTerm {
    pub rule: TopologyRule,
    /// None for a required term.
    pub weight: Option<i32>,
    /// With the pod's own namespace spelt out where the term leaves it implied.
    namespaces: BTreeSet<String>,
    namespace_selector: Option<Selector>,
}

impl AffinityTerm {
    pub fn new(given: PodAffinityTerm, weight: Option<i32>, own: &Labels<'_>, own_namespace: &str) -> Self {
        let namespace_selector = given.namespace_selector.map(Selector::from);
        let mut namespaces = given.namespaces.map(BTreeSet::from_iter).unwrap_or_default();
        if namespaces.is_empty() && namespace_selector.is_none() {
            namespaces.insert(own_namespace.to_owned());
        }
        let strength = if weight.is_some() { Strength::Preferred } else { Strength::Required };
        let keys = [given.match_label_keys, given.mismatch_label_keys];
        let rule = TopologyRule::new(given.topology_key, strength, given.label_selector, keys, own);
        let mut term = Self { rule, weight, namespaces, namespace_selector };
        term.rule.selects_self &= term.surely_looks_in(own_namespace);
        term
    }

    /// The name is the only label of a namespace that is known without reading it.
    pub fn surely_looks_in(&self, namespace: &str) -> bool {
        let by_name = |each: Requirement| each.key == NAMESPACE_NAME && each.holds(Some(namespace));
        self.namespaces.contains(namespace)
            || self.namespace_selector.as_ref().is_some_and(|selector| selector.requirements().all(by_name))
    }

    pub fn looks_only_in(&self, namespace: &str) -> bool {
        self.namespace_selector.is_none() && self.namespaces.iter().all(|name| name == namespace)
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

/// The terms under `podAffinity` or `podAntiAffinity`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terms {
    pub required: Vec<AffinityTerm>,
    pub preferred: Vec<AffinityTerm>,
}

impl Terms {
    pub fn new(
        required: Option<Vec<PodAffinityTerm>>,
        preferred: Option<Vec<WeightedPodAffinityTerm>>,
        own: &Labels<'_>,
        own_namespace: &str,
    ) -> Self {
        let term = |given, weight| AffinityTerm::new(given, weight, own, own_namespace);
        Self {
            required: required.into_iter().flatten().map(|given| term(given, None)).collect(),
            preferred: preferred
                .into_iter()
                .flatten()
                .map(|each| term(each.pod_affinity_term, Some(each.weight)))
                .collect(),
        }
    }

    pub fn of(&self, strength: Strength) -> &[AffinityTerm] {
        if strength == Strength::Required { &self.required } else { &self.preferred }
    }

    pub fn of_mut(&mut self, strength: Strength) -> &mut Vec<AffinityTerm> {
        if strength == Strength::Required { &mut self.required } else { &mut self.preferred }
    }

    pub fn iter(&self) -> impl Iterator<Item = &AffinityTerm> {
        self.required.iter().chain(&self.preferred)
    }

    /// Each term with its index in its own list.
    pub fn indexed(&self) -> impl Iterator<Item = (usize, &AffinityTerm)> {
        self.required.iter().enumerate().chain(self.preferred.iter().enumerate())
    }
}
