//! Which nodes a pod asks for: its `nodeSelector` and its node affinity.

use std::fmt::{self, Display};

use k8s_openapi::api::core::v1::{NodeAffinity, NodeSelectorRequirement, NodeSelectorTerm};

use super::names::{NODE_NAME_FIELD, PREFERRED, REQUIRED};
use super::{LabelValues, Labels, Node, Operator, Requirement};

#[derive(Default, PartialEq)]
pub struct NodeSelection<'a> {
    pub selector: Labels<'a>,
    /// A node must meet one of these terms.
    required: Option<Vec<Term>>,
    preferred: Vec<Term>,
}

/// Requirements that must all hold, sorted by key. With none, it matches no node.
#[derive(PartialEq)]
struct Term {
    labels: Vec<Requirement>,
    fields: Vec<Requirement>,
}

/// Where in a pod's spec a node is selected.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Selector,
    Required(usize),
    Preferred(usize),
}

/// One way to satisfy the selection: the `nodeSelector` with one required term, if there are any.
pub struct Alternative<'s> {
    pub place: Place,
    selector: &'s Labels<'s>,
    requirements: &'s [Requirement],
}

impl<'a> NodeSelection<'a> {
    pub fn new(selector: Labels<'a>, affinity: NodeAffinity) -> Self {
        let required = affinity.required_during_scheduling_ignored_during_execution;
        let preferred = affinity.preferred_during_scheduling_ignored_during_execution.unwrap_or_default();
        Self {
            selector,
            required: required.map(|given| given.node_selector_terms.into_iter().map(Term::from).collect()),
            preferred: preferred.into_iter().map(|given| given.preference.into()).collect(),
        }
    }

    /// The alternatives that some node could meet.
    pub fn alternatives(&self) -> Vec<Alternative<'_>> {
        let alternative = |place, requirements| Alternative { place, selector: &self.selector, requirements };
        let Some(terms) = &self.required else { return vec![alternative(Place::Selector, &[])] };
        let mut possible = Vec::new();
        for (index, term) in terms.iter().enumerate() {
            let candidate = alternative(Place::Required(index), &term.labels);
            let mut keys = term.labels.chunk_by(|left, right| left.key == right.key);
            if !term.is_empty()
                && !term.fields.iter().fold(LabelValues::any(), LabelValues::narrowed).is_empty()
                && keys.all(|same_key| !candidate.values(&same_key[0].key).is_empty())
            {
                possible.push(candidate);
            }
        }
        possible
    }

    /// Every key that is selected on, once for each place.
    pub fn keys(&self) -> Vec<(Place, &str)> {
        let mut keys: Vec<_> = self.selector.iter().map(|(key, _)| (Place::Selector, key)).collect();
        for (place, term) in self.terms() {
            keys.extend(term.labels.iter().map(|requirement| (place, requirement.key.as_str())));
            keys.extend(term.fields.first().map(|_| (place, NODE_NAME_FIELD)));
        }
        keys.dedup();
        keys
    }

    pub fn prefers_on(&self, key: &str) -> bool {
        self.preferred.iter().any(|term| !on_key(&term.labels, key).is_empty())
    }

    /// A key on which the selection rules this node out, if it does.
    pub fn rules_out(&self, node: &Node<'_>) -> Option<&str> {
        if let Some((key, _)) = self.selector.iter().find(|(key, value)| node.labels().get(key) != Some(value)) {
            return Some(key);
        }
        let mut first = None;
        for term in self.required.as_ref()? {
            let key = term.rules_out(node)?;
            first = first.or(Some(key));
        }
        first.or(Some("nodeSelectorTerms"))
    }

    /// The comparisons that [`Self::rules_out`] may need for one node.
    pub fn comparisons(&self) -> usize {
        let size =
            |term: &Term| term.labels.iter().chain(&term.fields).map(|each| 1 + each.values.len()).sum::<usize>();
        self.selector.iter().len() + self.required.iter().flatten().map(|term| 1 + size(term)).sum::<usize>()
    }

    fn terms(&self) -> impl Iterator<Item = (Place, &Term)> {
        let required = self.required.iter().flatten().enumerate().map(|(index, term)| (Place::Required(index), term));
        required.chain(self.preferred.iter().enumerate().map(|(index, term)| (Place::Preferred(index), term)))
    }
}

impl<'s> Alternative<'s> {
    pub fn values(&self, key: &str) -> LabelValues<'s> {
        let start = self.selector.get(key).map_or_else(LabelValues::any, LabelValues::exactly);
        self.requirements_on(key).iter().fold(start, LabelValues::narrowed)
    }

    pub fn requirements_on(&self, key: &str) -> &'s [Requirement] {
        on_key(self.requirements, key)
    }
}

fn on_key<'r>(sorted: &'r [Requirement], key: &str) -> &'r [Requirement] {
    let rest = &sorted[sorted.partition_point(|requirement| requirement.key.as_str() < key)..];
    &rest[..rest.partition_point(|requirement| requirement.key == key)]
}

impl Term {
    fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.fields.is_empty()
    }

    /// An unknown operator rules out no node.
    fn rules_out(&self, node: &Node<'_>) -> Option<&str> {
        if self.is_empty() {
            return Some("nodeSelectorTerms");
        }
        let fails = |each: &Requirement, value| each.operator != Operator::Unknown && !each.holds(value);
        let by_label = self.labels.iter().find(|each| fails(each, node.labels().get(&each.key)));
        let failed = by_label.or_else(|| self.fields.iter().find(|each| fails(each, Some(node.name()))));
        failed.map(|requirement| requirement.key.as_str())
    }
}

impl From<NodeSelectorTerm> for Term {
    fn from(given: NodeSelectorTerm) -> Self {
        let sorted = |given: Option<Vec<NodeSelectorRequirement>>| {
            let mut requirements: Vec<_> = given.unwrap_or_default().into_iter().map(Requirement::from).collect();
            requirements.sort_unstable();
            requirements
        };
        Self { labels: sorted(given.match_expressions), fields: sorted(given.match_fields) }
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
