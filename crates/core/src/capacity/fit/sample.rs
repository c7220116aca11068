//! The few nodes that must be judged for one pod: those that its neighbours and volumes single out, and one of
//! each sort to stand for the rest. So the work for a pod does not grow with the cluster.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::sort::{Detail, Measure, Sort};
use super::{Attempt, Resident, Site};
use crate::kubernetes::names::HOSTNAME;

/// A node that is judged, and those that share its verdict but for their ports and resources.
pub(super) struct Lot {
    pub node: usize,
    pub rest: Option<Rest>,
}

/// What is left of a sort.
pub(super) struct Rest {
    sort: Arc<Sort>,
    except: BTreeSet<usize>,
}

impl Rest {
    pub fn count(&self) -> usize {
        self.sort.nodes.len() - self.except.len()
    }

    pub fn nodes(&self) -> impl Iterator<Item = usize> {
        self.sort.nodes.iter().copied().filter(|node| !self.except.contains(node))
    }

    pub fn most_first(&self, measure: Measure<'_>, site: &Site<'_>) -> impl Iterator<Item = usize> {
        let order = self.sort.most_first(measure, site);
        (0..order.len()).map(move |place| order[place]).filter(|node| !self.except.contains(node))
    }

    pub fn leave_out(&mut self, nodes: &[usize]) {
        self.except.extend(nodes);
    }

    /// Takes one node to stand for the others.
    pub fn into_lot(mut self) -> Option<Lot> {
        let node = self.nodes().next()?;
        self.except.insert(node);
        Some(Lot { node, rest: Some(self) })
    }
}

impl Attempt<'_> {
    /// Every node is in one lot. `neighbours` are the pods that its rules are to be judged against.
    pub(super) fn sample(&self, neighbours: &[&Resident<'_>], detail: Detail) -> Vec<Lot> {
        let sorts = self.sorts(&self.keys(neighbours), detail);
        let rest = |sort| Rest { sort: Arc::clone(sort), except: BTreeSet::new() };
        let mut rests: Vec<_> = sorts.all.iter().map(rest).collect();

        let mut alone = self.singled_out(neighbours);
        // Where each node is a domain, there must be enough of them to count.
        let by_node = self.hard_spread().filter(|(_, it)| it.rule.topology_key == HOSTNAME);
        let min_domains = by_node.map(|(_, it)| it.min_domains.max(1).unsigned_abs() as usize).max().unwrap_or(1);
        alone.extend(rests.iter().flat_map(|rest| rest.nodes().take(min_domains - 1)));
        alone.iter().for_each(|&node| rests[sorts.of_node[node]].leave_out(&[node]));

        let single = |node| Lot { node, rest: None };
        let mut lots: Vec<_> =
            alone.into_iter().map(single).chain(rests.into_iter().filter_map(Rest::into_lot)).collect();
        lots.sort_by_key(|lot| lot.node);
        // First, so that a pod that repels it from a new node is the one that a remedy moves.
        self.added.iter().map(|_| single(self.site.nodes.len())).chain(lots).collect()
    }

    /// The node labels that its volumes and the rules between pods read, and the zone.
    fn keys<'s>(&'s self, neighbours: &[&'s Resident<'_>]) -> BTreeSet<&'s str> {
        let own = self.pod.anti_affinity.required.iter().chain(&self.pod.affinity.required);
        let terms = own.chain(neighbours.iter().flat_map(|it| it.repelling_terms()));
        let rules = terms.map(|term| &term.rule).chain(self.hard_spread().map(|(_, it)| &it.rule));
        let of_volumes = self.volume_requirements().map(|it| &*it.key);
        rules.map(|rule| &*rule.topology_key).chain(of_volumes).chain([self.site.zone_key]).collect()
    }

    fn singled_out(&self, neighbours: &[&Resident<'_>]) -> BTreeSet<usize> {
        let site = self.site;
        let pods = neighbours.iter().map(|it| &it.pod).chain(self.gone.iter().map(|it| &it.pod));
        let named = self.volume_requirements().flat_map(|it| &it.values);
        let of_volumes = named.flat_map(|name| [site.named(name), site.with_hostname(name)]);
        pods.map(|pod| site.named(pod.node_name()?)).chain(of_volumes).flatten().collect()
    }
}
