//! All that the policy can do to a pod.

use std::fmt::Display;

use k8s_openapi::api::core::v1::{PodAffinityTerm, TopologySpreadConstraint};

use crate::kubernetes::{AffinityTerm, NodePreference, Pod, Requirement, SpreadConstraint, Strength, Toleration};

#[derive(Clone, Debug)]
pub struct Edit {
    pub change: Change,
    /// The setting that asked for it. Empty for upkeep of the record.
    pub setting: String,
}

#[derive(Clone, Debug)]
pub enum Change {
    AddSpread(TopologySpreadConstraint),
    /// A weight makes the term preferred.
    AddAntiAffinity {
        term: PodAffinityTerm,
        weight: Option<i32>,
    },
    /// Narrows one required node selector term. A pod with no terms gets term 0.
    RequireNodes {
        term: usize,
        requirement: Requirement,
    },
    PreferNodes {
        requirement: Requirement,
        weight: i32,
    },
    AddToleration(Toleration),
    /// New seconds for the API server's own toleration at this index.
    RetimeToleration {
        index: usize,
        seconds: Option<i64>,
    },
    /// Only ever a rule that the record names.
    Remove(RuleAt),
    /// For required node affinity of which nothing else is left.
    RemoveRequiredNodes,
    /// Copies a field back from the stored Pod, on an update.
    Restore(Field),
    /// With no value, removes the annotation.
    Annotate {
        key: &'static str,
        value: Option<String>,
    },
}

/// Where a rule is in a pod's spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RuleAt {
    Spread(usize),
    AntiAffinity(Strength, usize),
    NodeRequirement { term: usize, index: usize },
    NodePreference(usize),
    Toleration(usize),
}

/// The parts of a Pod's spec that the policy adds to and an update may not change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Spread,
    AntiAffinity,
    NodeAffinity,
}

impl Change {
    pub fn because_of(self, setting: impl Display) -> Edit {
        Edit { change: self, setting: setting.to_string() }
    }

    pub fn as_upkeep(self) -> Edit {
        Edit { change: self, setting: String::new() }
    }

    /// The change that takes one rule out. None if that would leave one of several terms empty, which
    /// matches no node. The policy never makes such a term, so only a forged record can ask for it.
    pub fn removing(at: RuleAt, pod: &Pod<'_>) -> Option<Self> {
        match (at, pod.nodes.required.as_deref()) {
            (RuleAt::NodeRequirement { term, .. }, Some(terms))
                if terms[term].labels.len() + terms[term].fields.len() == 1 =>
            {
                (terms.len() == 1).then_some(Self::RemoveRequiredNodes)
            }
            _ => Some(Self::Remove(at)),
        }
    }

    /// Makes the change to the typed pod, and says where the rule that it adds or alters now is.
    pub fn apply(&self, pod: &mut Pod<'_>) -> Option<RuleAt> {
        fn push<T>(list: &mut Vec<T>, item: T) -> usize {
            list.push(item);
            list.len() - 1
        }
        Some(match self {
            Self::AddSpread(constraint) => {
                RuleAt::Spread(push(&mut pod.spread, SpreadConstraint::new(constraint.clone(), &pod.labels)))
            }
            Self::AddAntiAffinity { term, weight } => {
                let term = AffinityTerm::new(term.clone(), *weight, &pod.labels, pod.namespace);
                let strength = term.rule.strength;
                RuleAt::AntiAffinity(strength, push(pod.anti_affinity.of_mut(strength), term))
            }
            Self::RequireNodes { term, requirement } => {
                let terms = pod.nodes.required.get_or_insert_with(|| vec![Default::default()]);
                RuleAt::NodeRequirement { term: *term, index: push(&mut terms[*term].labels, requirement.clone()) }
            }
            Self::PreferNodes { requirement, weight } => {
                let preference = NodePreference { weight: *weight, term: requirement.clone().into() };
                RuleAt::NodePreference(push(&mut pod.nodes.preferred, preference))
            }
            Self::AddToleration(toleration) => RuleAt::Toleration(push(&mut pod.tolerations, toleration.clone())),
            Self::RetimeToleration { index, seconds } => {
                pod.tolerations[*index].seconds = *seconds;
                RuleAt::Toleration(*index)
            }
            Self::Remove(at) => {
                at.remove_from(pod);
                return None;
            }
            Self::RemoveRequiredNodes => {
                pod.nodes.required = None;
                return None;
            }
            Self::Annotate { key, value } => {
                pod.annotations.set(key, value.clone());
                return None;
            }
            // The stored Pod is not at hand, and nothing that is judged afterwards looks at what it had.
            Self::Restore(_) => return None,
        })
    }
}

impl RuleAt {
    fn remove_from(self, pod: &mut Pod<'_>) {
        match self {
            Self::Spread(index) => drop(pod.spread.remove(index)),
            Self::AntiAffinity(strength, index) => drop(pod.anti_affinity.of_mut(strength).remove(index)),
            Self::NodePreference(index) => drop(pod.nodes.preferred.remove(index)),
            Self::Toleration(index) => drop(pod.tolerations.remove(index)),
            Self::NodeRequirement { term, index } => {
                pod.nodes.required.iter_mut().for_each(|terms| drop(terms[term].labels.remove(index)));
            }
        }
    }
}
