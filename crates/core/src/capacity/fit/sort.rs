//! Sorts of node. A pod's rules cannot tell the nodes of one sort apart, so one verdict serves them all.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Attempt, Memo, Site};
use crate::capacity::filter::{Filter, Tolerance};
use crate::kubernetes::Node;
use crate::kubernetes::names::HOSTNAME;

/// Of a resource, on a node.
#[derive(Clone, Copy, Debug)]
pub(super) enum Measure<'r> {
    Free(&'r str),
    Size(&'r str),
}

/// How finely the nodes that the pod's selection or tolerations rule out are sorted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Detail {
    Whether,
    Why,
}

#[derive(Default)]
pub(super) struct Sort {
    /// Indexes into the site's nodes, rising.
    pub nodes: Vec<usize>,
    orders: Memo<Vec<usize>>,
}

#[derive(Default)]
pub(super) struct Sorts {
    pub all: Vec<Arc<Sort>>,
    /// For each node, an index into `all`.
    pub of_node: Vec<usize>,
}

impl Sort {
    pub fn of(nodes: Vec<usize>) -> Self {
        Self { nodes, ..Self::default() }
    }

    pub fn most_first(&self, measure: Measure<'_>, site: &Site<'_>) -> Arc<Vec<usize>> {
        self.orders.get(format!("{measure:?}"), || {
            let mut nodes = self.nodes.clone();
            nodes.sort_by_cached_key(|&node| (Reverse(site.amount(node, measure)), &*site.nodes[node].name));
            nodes
        })
    }
}

impl Attempt<'_> {
    /// The nodes of a sort also agree on these labels, except that each may have a hostname of its own. It takes a
    /// pass over the nodes, which pods with the same selection and tolerations share.
    pub(super) fn sorts(&self, keys: &BTreeSet<&str>, detail: Detail) -> Arc<Sorts> {
        let (pod, site) = (&self.pod, self.site);
        let resources = Vec::from_iter(pod.demand().requests.keys());
        let tolerations = (&pod.tolerations, pod.built_in_tolerations(), resources);
        let hard_keys = Vec::from_iter(self.hard_spread().map(|(_, it)| &it.rule.topology_key));
        let question = (&pod.nodes.selector, &pod.nodes.required, tolerations, hard_keys, keys, detail);
        site.sorts.get(format!("{question:?}"), || {
            let (filter, generous) = (self.filter(), Filter::new(&self.problem(&[], &[]), Tolerance::WithPlugins));
            let traits = |node: &'_ Node<'_>| {
                let (slot, why) = (filter.slot(node), (detail == Detail::Why).then(|| self.by_rules(&filter, node)));
                (slot.selected, slot.tolerated, generous.slot(node).tolerated, why)
            };
            let (mut indexes, mut members) = (BTreeMap::new(), Vec::<Vec<usize>>::new());
            let of_node = site.nodes.iter().enumerate().map(|(index, node)| {
                let shared = |key, value| (key != HOSTNAME || site.with_hostname(value).is_none()).then_some(value);
                let values = Vec::from_iter(keys.iter().map(|&key| node.labels.get(key).map(|it| shared(key, it))));
                let sort = *indexes.entry((traits(node), values)).or_insert(members.len());
                members.resize_with(members.len().max(sort + 1), Vec::new);
                members[sort].push(index);
                sort
            });
            Sorts { of_node: of_node.collect(), all: members.into_iter().map(Sort::of).map(Arc::new).collect() }
        })
    }
}
