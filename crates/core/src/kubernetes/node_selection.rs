//! Which nodes a pod asks for: its `nodeSelector` and its node affinity.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use k8s_openapi::api::core::v1::{NodeAffinity, NodeSelector, NodeSelectorRequirement, NodeSelectorTerm};

use super::names::{NODE_NAME_FIELD, PREFERRED, REQUIRED};
use super::{LabelValues, Labels, Node, Operator, Requirement};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeSelection<'a> {
    pub selector: Labels<'a>,
    /// A node must meet one of these terms.
    pub required: Option<Vec<NodeTerm>>,
    pub preferred: Vec<NodePreference>,
}

/// Requirements that must all hold. With none, it matches no node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeTerm {
    pub labels: Vec<Requirement>,
    pub fields: Vec<Requirement>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NodePreference {
    pub weight: i32,
    pub term: NodeTerm,
}

/// Where in a pod's spec a node is selected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Selector,
    Required(usize),
    Preferred(usize),
}

/// One way to satisfy the selection: the `nodeSelector` with one required term, if there are any.
pub struct Alternative<'s> {
    pub place: Place,
    pub requirements: &'s [Requirement],
    pub name_requirements: &'s [Requirement],
    selector: &'s Labels<'s>,
    narrowed: BTreeMap<&'s str, LabelValues<'s>>,
}

/// What a node fails to meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch<'s> {
    Selector { key: &'s str, value: &'s str },
    Requirement(&'s Requirement),
    EmptyTerms,
}

impl<'a> NodeSelection<'a> {
    pub fn new(selector: Labels<'a>, affinity: NodeAffinity) -> Self {
        let preferred = affinity.preferred_during_scheduling_ignored_during_execution.into_iter().flatten();
        Self {
            selector,
            preferred: preferred
                .map(|each| NodePreference { weight: each.weight, term: each.preference.into() })
                .collect(),
            ..affinity.required_during_scheduling_ignored_during_execution.into()
        }
    }

    /// The alternatives that some node could meet.
    pub fn alternatives(&self) -> Vec<Alternative<'_>> {
        let Some(terms) = &self.required else { return vec![self.alternative(Place::Selector, &[], &[])] };
        let written = terms.iter().enumerate().filter(|(_, term)| !term.is_empty());
        written
            .map(|(index, term)| self.alternative(Place::Required(index), &term.labels, &term.fields))
            .filter(Alternative::is_possible)
            .collect()
    }

    fn alternative<'s>(
        &'s self,
        place: Place,
        labels: &'s [Requirement],
        fields: &'s [Requirement],
    ) -> Alternative<'s> {
        let mut alternative = Alternative {
            place,
            requirements: labels,
            name_requirements: fields,
            selector: &self.selector,
            narrowed: BTreeMap::new(),
        };
        for requirement in labels {
            let key = requirement.key.as_str();
            let so_far = alternative.narrowed.remove(key).unwrap_or_else(|| alternative.values(key));
            alternative.narrowed.insert(key, so_far.narrowed(requirement));
        }
        alternative
    }

    /// Every key that is selected on, with its place.
    pub fn keys(&self) -> Vec<(Place, &str)> {
        let required = self.required.iter().flatten().enumerate().map(|(index, term)| (Place::Required(index), term));
        let preferred = self.preferred.iter().enumerate().map(|(index, each)| (Place::Preferred(index), &each.term));
        let mut keys: Vec<_> = self.selector.iter().map(|(key, _)| (Place::Selector, key)).collect();
        for (place, term) in required.chain(preferred) {
            keys.extend(term.labels.iter().map(|requirement| (place, requirement.key.as_str())));
            keys.extend(term.fields.first().map(|_| (place, NODE_NAME_FIELD)));
        }
        keys.dedup();
        keys
    }

    pub fn prefers_on(&self, key: &str) -> bool {
        self.preferred.iter().flat_map(|each| &each.term.labels).any(|requirement| requirement.key == key)
    }

    /// Why the selection rules this node out, if it does. Of several terms, the first speaks for all.
    pub fn mismatch(&self, node: &Node<'_>) -> Option<Mismatch<'_>> {
        if let Some((key, value)) = self.selector.iter().find(|(key, value)| node.labels.get(key) != Some(value)) {
            return Some(Mismatch::Selector { key, value });
        }
        let mut first = None;
        for term in self.required.as_ref()? {
            first = first.or(Some(term.mismatch(node)?));
        }
        first.or(Some(Mismatch::EmptyTerms))
    }

    /// About how many label lookups [`Self::mismatch`] may need for one node.
    pub fn lookups(&self) -> usize {
        let terms = self.required.as_ref().map_or(0, Vec::len);
        self.selector.iter().len() + terms / 4 + self.requirements().map(Requirement::lookups).sum::<usize>()
    }

    /// Those of all its required terms.
    pub fn requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.required.iter().flatten().flat_map(|term| term.labels.iter().chain(&term.fields))
    }
}

impl From<Option<NodeSelector>> for NodeSelection<'_> {
    fn from(required: Option<NodeSelector>) -> Self {
        let terms = |given: NodeSelector| given.node_selector_terms.into_iter().map(NodeTerm::from).collect();
        Self { required: required.map(terms), ..Self::default() }
    }
}

impl<'s> Alternative<'s> {
    pub fn values(&self, key: &str) -> LabelValues<'s> {
        let selected = || self.selector.get(key).map_or_else(LabelValues::any, LabelValues::exactly);
        self.narrowed.get(key).cloned().unwrap_or_else(selected)
    }

    pub fn implies(&self, requirement: &Requirement) -> bool {
        self.values(&requirement.key).implies(requirement)
    }

    pub fn keys(&self) -> impl Iterator<Item = &'s str> {
        self.selector.iter().map(|(key, _)| key).chain(self.narrowed.keys().copied())
    }

    fn is_possible(&self) -> bool {
        !self.name_requirements.iter().fold(LabelValues::any(), LabelValues::narrowed).is_empty()
            && !self.narrowed.values().any(LabelValues::is_empty)
    }
}

impl NodeTerm {
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.fields.is_empty()
    }

    /// An unknown operator rules out no node.
    pub fn mismatch(&self, node: &Node<'_>) -> Option<Mismatch<'_>> {
        if self.is_empty() {
            return Some(Mismatch::EmptyTerms);
        }
        let fails = |each: &Requirement, value| each.operator != Operator::Unknown && !each.holds(value);
        let by_label = self.labels.iter().find(|each| fails(each, node.labels.get(&each.key)));
        by_label.or_else(|| self.fields.iter().find(|each| fails(each, Some(&node.name)))).map(Mismatch::Requirement)
    }
}

impl From<NodeSelectorTerm> for NodeTerm {
    fn from(given: NodeSelectorTerm) -> Self {
        let parsed =
            |given: Option<Vec<NodeSelectorRequirement>>| given.into_iter().flatten().map(Into::into).collect();
        Self { labels: parsed(given.match_expressions), fields: parsed(given.match_fields) }
    }
}

impl From<Requirement> for NodeTerm {
    fn from(requirement: Requirement) -> Self {
        Self { labels: vec![requirement], fields: Vec::new() }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Selector => f.write_str("nodeSelector"),
            Self::Required(index) => write!(f, "affinity.nodeAffinity.{REQUIRED}.nodeSelectorTerms[{index}]"),
            Self::Preferred(index) => write!(f, "affinity.nodeAffinity.{PREFERRED}[{index}]"),
        }
    }
}

impl Display for Mismatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Selector { key, value } => write!(f, "{key}={value}"),
            Self::Requirement(requirement) => requirement.fmt(f),
            Self::EmptyTerms => f.write_str("empty nodeSelectorTerms"),
        }
    }
}
