//! Where a pod's required affinity is met.

use std::collections::BTreeSet;

use super::{Resident, Site};
use crate::kubernetes::{AffinityTerm, Node, Pod};

pub struct Company<'a> {
    terms: &'a [AffinityTerm],
    /// The topology keys and values that have a pod which every term selects.
    domains: BTreeSet<(&'a str, &'a str)>,
    /// The first of a group that wants to be together may go anywhere.
    is_first: bool,
}

impl<'a> Company<'a> {
    pub fn new(pod: &'a Pod<'a>, others: &[&Resident<'_>], site: &Site<'a>) -> Self {
        let terms = &pod.affinity.required[..];
        let is_wanted = |other: &Resident<'_>| {
            terms.iter().all(|it| it.rule.selects(other.pod.labels()) && it.surely_looks_in(other.namespace))
        };
        let nodes = others.iter().filter(|other| is_wanted(other)).filter_map(|other| site.node_of(&other.pod));
        let domains: BTreeSet<_> = nodes.flat_map(|node| terms.iter().filter_map(|term| domain(term, node))).collect();
        Self { terms, is_first: domains.is_empty() && terms.iter().all(|term| term.rule.selects_self), domains }
    }

    /// The index of a term that the node does not meet.
    pub fn lacking(&self, node: &Node<'_>) -> Option<usize> {
        let is_met = |term| domain(term, node).is_some_and(|it| self.is_first || self.domains.contains(&it));
        self.terms.iter().position(|term| !is_met(term))
    }
}

fn domain<'a>(term: &'a AffinityTerm, node: &'a Node<'_>) -> Option<(&'a str, &'a str)> {
    Some((&term.rule.topology_key, node.labels.get(&term.rule.topology_key)?))
}
