//! Where the pods that are already there keep a new one from going.

use std::collections::{BTreeMap, BTreeSet};

use super::filter::Obstacle;
use super::problem::Problem;
use super::room::limits_replicas;
use crate::kubernetes::names::PER_POD_LABELS;
use crate::kubernetes::{AffinityTerm, Node, RunningPod};

/// Of the topology keys in other pods' terms. Leaving more out only loosens the bound.
const MOST_KEYS: usize = 8;

/// How many of some pods each node has, by its name.
pub type Counts<'a> = BTreeMap<&'a str, u64>;

pub fn count<'a>(pods: impl IntoIterator<Item = &'a RunningPod<'a>>) -> Counts<'a> {
    let mut counts = Counts::new();
    pods.into_iter().filter_map(RunningPod::node_name).for_each(|node| *counts.entry(node).or_default() += 1);
    counts
}

pub struct Crowd<'a> {
    /// For each topology key, the values that are closed to the pod.
    closed: BTreeMap<&'a str, BTreeMap<&'a str, Obstacle<'a>>>,
    /// The pod's required affinity, each term with the values that meet it.
    needed: Vec<(&'a AffinityTerm, BTreeSet<&'a str>)>,
    /// Domains that already have the one replica that required anti-affinity allows.
    full: Vec<(&'a str, BTreeSet<&'a str>)>,
}

impl<'a> Crowd<'a> {
    pub fn new(problem: &Problem<'a>) -> Self {
        let (pod, nodes, neighbours) = (problem.pod, problem.nodes, problem.neighbours);
        let namespace_of = |other: &'a RunningPod<'a>| other.namespace().unwrap_or(pod.namespace);
        // A term that reads a per-pod label may bear on only some of the replicas.
        let bears_on_all = |term: &&AffinityTerm| pod.replicas <= Some(1) || !term.rule.reads_value_of(&PER_POD_LABELS);
        let selected = |term: &'a AffinityTerm| {
            let strangers = neighbours.strangers.iter().copied();
            strangers
                .filter(move |other| term.rule.selects(other.labels()) && term.surely_looks_in(namespace_of(other)))
        };

        let mut closed: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for term in pod.anti_affinity.required.iter().filter(bears_on_all) {
            let (key, on) = (&*term.rule.topology_key, count(selected(term)));
            closed
                .entry(key)
                .or_default()
                .extend(values(nodes, key, &on).map(|(value, _)| (value, Obstacle::OwnTerm(term))));
        }
        let mut repelling: BTreeMap<&str, BTreeMap<&str, &str>> = BTreeMap::new();
        for &other in neighbours.strangers {
            let Some(node) = other.node_name() else { continue };
            for term in other.repelling_terms(namespace_of(other)).iter().filter(bears_on_all) {
                if term.rule.selects(&pod.labels) && term.surely_looks_in(pod.namespace) {
                    repelling.entry(&term.rule.topology_key).or_default().entry(node).or_insert(other.name());
                }
            }
        }
        for (key, on) in repelling.into_iter().take(MOST_KEYS) {
            for (value, other) in values(nodes, key, &on) {
                closed.entry(key).or_default().entry(value).or_insert(Obstacle::OthersTerm(other));
            }
        }

        // Pods that are not there yet, or not yet bound, may come at any moment and anywhere.
        let settled = |term: &&'a AffinityTerm| {
            neighbours.are_all
                && !term.rule.selects_self
                && term.looks_only_in(pod.namespace)
                && selected(term).next().is_some()
                && selected(term).all(|other| other.node_name().is_some())
        };
        let domains = |key, on: &Counts<'_>| values(nodes, key, on).map(|(value, _)| value).collect();
        let needed = pod.affinity.required.iter().filter(bears_on_all).filter(settled);
        let placed = count(neighbours.placed.iter().copied());
        let limiting = pod.anti_affinity.required.iter().map(|term| &term.rule).filter(|rule| limits_replicas(rule));
        Self {
            closed,
            needed: needed.map(|term| (term, domains(&*term.rule.topology_key, &count(selected(term))))).collect(),
            full: limiting.map(|rule| (&*rule.topology_key, domains(&*rule.topology_key, &placed))).collect(),
        }
    }

    pub fn repels(&self, node: &Node<'_>) -> Option<Obstacle<'a>> {
        self.closed
            .iter()
            .filter(|(_, values)| !values.is_empty())
            .find_map(|(key, values)| values.get(node.labels.get(key)?).copied())
    }

    pub fn lacks_company(&self, node: &Node<'_>) -> Option<Obstacle<'a>> {
        let mut needed = self.needed.iter();
        let unmet = needed
            .find(|(term, values)| !node.labels.get(&term.rule.topology_key).is_some_and(|it| values.contains(it)));
        unmet.map(|&(term, _)| Obstacle::Affinity(term))
    }

    /// The key on which the node's domain already has its one replica.
    pub fn full_on(&self, node: &Node<'_>) -> Option<&'a str> {
        let mut full = self.full.iter().filter(|(_, values)| !values.is_empty());
        full.find(|(key, values)| node.labels.get(key).is_some_and(|it| values.contains(it))).map(|&(key, _)| key)
    }
}

/// The value of `key` on each node that `on` names.
fn values<'a, 'm, T: Copy>(
    nodes: &'a [Node<'a>],
    key: &'a str,
    on: &'m BTreeMap<&'m str, T>,
) -> impl Iterator<Item = (&'a str, T)> + use<'a, 'm, T> {
    let nodes = if on.is_empty() { &[] } else { nodes };
    nodes.iter().filter_map(move |node| on.get(&*node.name).and_then(|&it| Some((node.labels.get(key)?, it))))
}
