//! Whether a node has the pod's resources and host ports free.

use super::sample::{Lot, Rest};
use super::sort::Measure;
use super::{Attempt, Blocker};
use crate::kubernetes::Quantity;

/// What the pod requests. First comes the resource that the fewest nodes have enough of. Never empty.
pub(super) struct Needs<'a> {
    attempt: &'a Attempt<'a>,
    requests: Vec<(&'a str, Quantity)>,
}

impl Attempt<'_> {
    pub(super) fn needs(&self) -> Needs<'_> {
        let (site, mut requests) = (self.site, Vec::from_iter(self.requests.iter().map(|(name, it)| (&**name, *it))));
        requests.sort_by_cached_key(|&(name, amount)| {
            let free = Measure::Free(name);
            site.all.most_first(free, site).partition_point(|&node| site.amount(node, free) >= amount)
        });
        Needs { attempt: self, requests }
    }

    pub(super) fn free(&self, node: usize, resource: &str) -> Quantity {
        let (load, node) = (self.load(node), self.node(node));
        let leaving = self.gone.iter().filter(|it| it.pod.node_name() == Some(&node.name));
        load.free(node, resource, leaving.fold(Quantity::ZERO, |sum, it| sum + it.takes(resource)))
    }
}

impl Needs<'_> {
    /// What the node lacks.
    pub fn blocker(&self, node: usize) -> Option<Blocker> {
        let Self { attempt, requests } = self;
        let lacking = requests.iter().find(|&&(name, amount)| attempt.free(node, name) < amount);
        lacking.map(|&(name, _)| Blocker::Resource(name.to_owned())).or_else(|| {
            let mut staying = attempt.load(node).residents.iter().filter(|it| !attempt.is_gone(it));
            staying.find_map(|it| attempt.pod.demand().port_held_by(&it.demand)).cloned().map(Blocker::HostPort)
        })
    }

    /// The nodes of the lot that lack nothing.
    pub fn met_in(&self, lot: &Lot) -> impl Iterator<Item = usize> {
        let candidates = [lot.node].into_iter().chain(lot.rest.iter().flat_map(|rest| self.candidates(rest)));
        candidates.filter(|&node| self.blocker(node).is_none())
    }

    /// The nodes that have enough of the scarcest resource, found without looking at the others.
    pub fn candidates(&self, rest: &Rest) -> impl Iterator<Item = usize> {
        self.with_enough(rest, Measure::Free)
    }

    /// What keeps the pod off the nodes that are not [`Self::candidates`].
    pub fn scarcest(&self) -> Blocker {
        Blocker::Resource(self.requests[0].0.to_owned())
    }

    /// The nodes that would have room if they were empty.
    pub fn large_enough(&self, rest: &Rest) -> impl Iterator<Item = usize> {
        let holds = |&node: &usize| {
            self.requests.iter().all(|&(name, amount)| self.attempt.site.amount(node, Measure::Size(name)) >= amount)
        };
        self.with_enough(rest, Measure::Size).filter(holds)
    }

    fn with_enough<'s>(&'s self, rest: &Rest, measure: fn(&'s str) -> Measure<'s>) -> impl Iterator<Item = usize> {
        let (site, (name, amount)) = (self.attempt.site, self.requests[0]);
        rest.most_first(measure(name), site).take_while(move |&node| site.amount(node, measure(name)) >= amount)
    }
}
