//! What keeps a pod off a node, and how to say it.

use super::{Attempt, Group};
use crate::capacity::Obstacle;
use crate::edit::RuleAt;
use crate::kubernetes::names::UNSCHEDULABLE;
use crate::kubernetes::{Effect, HostPort, Mismatch, Pod, Strength, Toleration, TolerationOperator};
use crate::message::Quoted;
use crate::record;

/// An index is into the pod's constraints, or into its required terms of that kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blocker {
    NodeSelector(String),
    NodeRequirement {
        term: usize,
        index: usize,
    },
    /// A term on the node's name, or an empty one.
    NodeTerm(String),
    Cordon,
    /// The toleration that it lacks.
    Taint(Toleration),
    Unlabelled(usize),
    Affinity(usize),
    /// Each of these two has the name of the claim.
    Volume(String),
    NoClaim(String),
    OwnTerm(usize),
    /// The name of the pod that has the term.
    OthersTerm(String),
    Skew(usize),
    HostPort(HostPort),
    Resource(String),
}

impl Blocker {
    pub(super) fn of(obstacle: Obstacle<'_>, pod: &Pod<'_>) -> Option<Self> {
        Some(match obstacle {
            Obstacle::Selection(Mismatch::Selector { key, .. }) => Self::NodeSelector(key.to_owned()),
            Obstacle::Selection(mismatch) => {
                let mut terms = pod.nodes.required.iter().flatten().enumerate();
                let written = terms.find_map(|(term, it)| {
                    let index = it.labels.iter().position(|it| Mismatch::Requirement(it) == mismatch)?;
                    Some(Self::NodeRequirement { term, index })
                });
                written.unwrap_or_else(|| Self::NodeTerm(mismatch.to_string()))
            }
            Obstacle::Cordon => Self::Cordon,
            Obstacle::Taint(taint) if *taint.key == *UNSCHEDULABLE => Self::Cordon,
            Obstacle::Taint(taint) => {
                let any_value = Toleration::exists(&taint.key, Effect::parse(&taint.effect));
                Self::Taint(match &*taint.value {
                    "" => any_value,
                    value => Toleration { operator: TolerationOperator::Equal, value: value.to_owned(), ..any_value },
                })
            }
            Obstacle::Unlabelled(key) => {
                Self::Unlabelled(pod.spread.iter().position(|it| it.rule.is_hard() && it.rule.topology_key == key)?)
            }
            Obstacle::TooSmall(resource) => Self::Resource(resource.to_owned()),
            Obstacle::OwnTerm(term) => Self::OwnTerm(pod.anti_affinity.required.iter().position(|it| it == term)?),
            Obstacle::OthersTerm(name) => Self::OthersTerm(name.to_owned()),
            Obstacle::Affinity(term) => Self::Affinity(pod.affinity.required.iter().position(|it| it == term)?),
        })
    }

    /// Stays the same from release to release.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NodeSelector(_) | Self::NodeRequirement { .. } | Self::NodeTerm(_) => "selection",
            Self::Cordon | Self::Taint(_) => "taint",
            Self::Affinity(_) | Self::OwnTerm(_) | Self::OthersTerm(_) => "affinity",
            Self::Unlabelled(_) | Self::Skew(_) => "spread",
            Self::Volume(_) | Self::NoClaim(_) => "volume",
            Self::HostPort(_) | Self::Resource(_) => "resources",
        }
    }
}

impl Attempt<'_> {
    /// Completes "3 nodes: …".
    pub fn describe(&self, group: &Group) -> String {
        let pod = &self.pod;
        let Some(blocker) = &group.blocker else { return "would take it".to_owned() };
        match blocker {
            Blocker::NodeSelector(key) => format!("not matched by {}", self.node_selector(key)),
            &Blocker::NodeRequirement { term, index } => format!("not matched by {}", self.requirement(term, index)),
            Blocker::NodeTerm(term) => format!("not matched by the node affinity {}", Quoted(term)),
            Blocker::Cordon => "cordoned".to_owned(),
            Blocker::Taint(toleration) => format!("tainted {}", Quoted(toleration)),
            &Blocker::Unlabelled(index) => format!("without the label for {}", self.constraint(index)),
            &Blocker::Skew(index) => {
                format!("over the maxSkew of {} in {}", pod.spread[index].max_skew, self.constraint(index))
            }
            &Blocker::Affinity(index) => {
                let term = &pod.affinity.required[index];
                format!("not beside {term}, as the required affinity on {} asks", Quoted(&term.rule.topology_key))
            }
            &Blocker::OwnTerm(index) => {
                format!("beside {}, against {}", pod.anti_affinity.required[index], self.term(index))
            }
            Blocker::OthersTerm(name) => {
                format!("closed by the required anti-affinity of pods such as {}", Quoted(name))
            }
            Blocker::Volume(claim) => format!("out of reach of the volume of the claim {}", Quoted(claim)),
            Blocker::NoClaim(claim) => format!("waiting for the claim {}, which does not exist", Quoted(claim)),
            Blocker::HostPort(port) => format!("host port {port} is taken"),
            Blocker::Resource(name) if name == "pods" => "at the limit on pods".to_owned(),
            Blocker::Resource(name) => format!(
                "at most {} of {} is free, and it requests {}",
                self.most_free(group, name),
                Quoted(name),
                self.requests[name]
            ),
        }
    }

    pub(super) fn node_selector(&self, key: &str) -> String {
        let value = self.pod.nodes.selector.get(key).unwrap_or_default();
        format!("the nodeSelector {}", Quoted(format_args!("{key}={value}")))
    }

    pub(super) fn requirement(&self, term: usize, index: usize) -> String {
        let requirement = &self.pod.nodes.required.as_deref().unwrap_or_default()[term].labels[index];
        format!("the node affinity {}{}", Quoted(requirement), self.origin(RuleAt::NodeRequirement { term, index }))
    }

    pub(super) fn constraint(&self, index: usize) -> String {
        let key = &self.pod.spread[index].rule.topology_key;
        format!("the hard spread on {}{}", Quoted(key), self.origin(RuleAt::Spread(index)))
    }

    pub(super) fn term(&self, index: usize) -> String {
        let (key, at) = (&self.pod.anti_affinity.required[index].rule.topology_key, Strength::Required);
        format!("the required anti-affinity on {}{}", Quoted(key), self.origin(RuleAt::AntiAffinity(at, index)))
    }

    /// Names the setting, if the policy added the rule.
    fn origin(&self, at: RuleAt) -> String {
        let rule = record::rules(&self.pod).into_iter().find(|rule| rule.at == at);
        rule.and_then(|rule| rule.added_by).map(|setting| format!(" from {setting}")).unwrap_or_default()
    }
}
