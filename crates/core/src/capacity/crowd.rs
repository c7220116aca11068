//! Where the pods that are already there keep a new one from going.

use std::collections::BTreeMap;

use super::filter::Obstacle;
use super::problem::Problem;
use super::room::limits_replicas;
use crate::kubernetes::names::{HOSTNAME, PER_POD_LABELS};
use crate::kubernetes::{AffinityTerm, Node, RunningPod};

/// Of the topology keys in other pods' terms. Leaving more out only loosens the bound.
const MOST_KEYS: usize = 8;

/// A count or an index for each name. Each further type of map would add kilobytes to the module.
pub type ByName<'a> = BTreeMap<&'a str, usize>;

/// How many of the pods each node has.
pub fn count<'a>(pods: impl IntoIterator<Item = &'a RunningPod<'a>>) -> ByName<'a> {
    let mut counts = ByName::new();
    pods.into_iter().filter_map(RunningPod::node_name).for_each(|node| *counts.entry(node).or_default() += 1);
    counts
}

pub struct Crowd<'a> {
    strangers: &'a [&'a RunningPod<'a>],
    /// The pod's required anti-affinity, each term with the domains that it closes.
    avoided: Vec<(&'a AffinityTerm, Domains<'a>)>,
    /// The domains that other pods' terms close, each with the index of one such pod.
    guarded: Vec<Domains<'a>>,
    /// The pod's required affinity, each term with the domains that meet it.
    needed: Vec<(&'a AffinityTerm, Domains<'a>)>,
    /// Those that already have the one replica that required anti-affinity allows.
    full: Vec<Domains<'a>>,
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
        let with_domains =
            |term: &'a AffinityTerm| (term, Domains::of(nodes, &term.rule.topology_key, &count(selected(term))));

        let mut guards: Vec<(&str, ByName<'_>)> = Vec::new();
        for (index, &other) in neighbours.strangers.iter().enumerate() {
            let Some(node) = other.node_name() else { continue };
            let repels = |term: &&AffinityTerm| term.rule.selects(&pod.labels) && term.surely_looks_in(pod.namespace);
            for term in other.repelling_terms(namespace_of(other)).iter().filter(repels).filter(bears_on_all) {
                let key = &*term.rule.topology_key;
                if guards.len() < MOST_KEYS && guards.iter().all(|(known, _)| *known != key) {
                    guards.push((key, ByName::new()));
                }
                if let Some((_, on)) = guards.iter_mut().find(|(known, _)| *known == key) {
                    on.entry(node).or_insert(index);
                }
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
        let placed = count(neighbours.placed.iter().copied());
        let apart = || pod.anti_affinity.required.iter();
        let limiting = apart().map(|term| &term.rule).filter(|rule| limits_replicas(rule));
        Self {
            strangers: neighbours.strangers,
            avoided: apart().filter(bears_on_all).map(with_domains).collect(),
            guarded: guards.iter().map(|(key, on)| Domains::of(nodes, key, on)).collect(),
            needed: pod.affinity.required.iter().filter(bears_on_all).filter(settled).map(with_domains).collect(),
            full: limiting.map(|rule| Domains::of(nodes, &rule.topology_key, &placed)).collect(),
        }
    }

    pub fn repels(&self, node: &Node<'_>) -> Option<Obstacle<'a>> {
        let by_own = self.avoided.iter().find_map(|(term, closed)| closed.get(node).map(|_| Obstacle::OwnTerm(term)));
        let guard = || self.guarded.iter().find_map(|closed| closed.get(node));
        by_own.or_else(|| Some(Obstacle::OthersTerm(self.strangers[guard()?].name())))
    }

    pub fn lacks_company(&self, node: &Node<'_>) -> Option<Obstacle<'a>> {
        self.needed.iter().find(|(_, met)| met.get(node).is_none()).map(|&(term, _)| Obstacle::Affinity(term))
    }

    /// The key on which the node's domain already has its one replica.
    pub fn full_on(&self, node: &Node<'_>) -> Option<&'a str> {
        self.full.iter().find(|full| full.get(node).is_some()).map(|full| full.key)
    }

    /// Whether other pods can repel the pod from a node that is not there yet.
    pub(super) fn reaches_new_nodes(&self) -> bool {
        let mut closed = self.avoided.iter().map(|(_, closed)| closed).chain(&self.guarded);
        closed.any(|closed| closed.key != HOSTNAME && !closed.values.is_empty())
    }
}

/// Some values of one topology key.
struct Domains<'a> {
    key: &'a str,
    values: ByName<'a>,
}

impl<'a> Domains<'a> {
    /// Those of the nodes that `on` names, each with the number of its first such node.
    fn of(nodes: &'a [Node<'a>], key: &'a str, on: &ByName<'_>) -> Self {
        let mut values = ByName::new();
        for node in if on.is_empty() { &[] } else { nodes } {
            if let Some((&number, value)) = on.get(&*node.name).and_then(|it| Some((it, node.labels.get(key)?))) {
                values.entry(value).or_insert(number);
            }
        }
        Self { key, values }
    }

    fn get(&self, node: &Node<'_>) -> Option<usize> {
        if self.values.is_empty() { None } else { self.values.get(node.labels.get(self.key)?).copied() }
    }
}
