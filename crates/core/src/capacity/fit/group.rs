//! Nodes that have the same verdict.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::sample::{Lot, Rest};
use super::sort::{Detail, Measure};
use super::{Attempt, Blocker};
use crate::kubernetes::{Node, Quantity};

#[derive(Default)]
pub struct Group {
    /// None for those that would take the pod.
    pub blocker: Option<Blocker>,
    alone: Vec<usize>,
    rests: Vec<Rest>,
}

impl Group {
    pub fn count(&self) -> usize {
        self.alone.len() + self.rests.iter().map(Rest::count).sum::<usize>()
    }
}

impl Attempt<'_> {
    /// The largest first.
    pub fn groups(&self) -> Vec<Group> {
        let (needs, mut groups) = (self.needs(), BTreeMap::new());
        let mut add = |blocker: Option<Blocker>, node: Option<usize>, rest: Option<Rest>| {
            // One of the pods that repel it stands for them all.
            let key = match blocker.clone() {
                Some(Blocker::OthersTerm(_)) => Some(Blocker::OthersTerm(String::new())),
                other => other,
            };
            let group: &mut Group = groups.entry(key).or_insert(Group { blocker, ..Group::default() });
            group.alone.extend(node);
            group.rests.extend(rest);
        };
        for (Lot { node, mut rest }, blocker) in self.verdicts(Detail::Why) {
            if blocker.is_some() {
                add(blocker, Some(node), rest);
                continue;
            }
            let candidates: Vec<_> = rest.iter().flat_map(|rest| needs.candidates(rest)).collect();
            rest.iter_mut().for_each(|rest| rest.leave_out(&candidates));
            candidates.into_iter().chain([node]).for_each(|node| add(needs.blocker(node), Some(node), None));
            add(Some(needs.scarcest()), None, rest);
        }
        let mut groups: Vec<_> = groups.into_values().filter(|group| group.count() > 0).collect();
        groups.sort_by_key(|group| Reverse(group.count()));
        groups
    }

    /// In the order of the site's nodes.
    pub fn nodes_of(&self, group: &Group) -> Vec<&Node<'_>> {
        let mut nodes: Vec<_> = group.rests.iter().flat_map(Rest::nodes).chain(group.alone.iter().copied()).collect();
        nodes.sort_unstable();
        nodes.into_iter().map(|node| self.node(node)).collect()
    }

    pub(super) fn most_free(&self, group: &Group, resource: &str) -> Quantity {
        let leaders = self.leaders(group, Measure::Free(resource));
        leaders.map(|node| self.free(node, resource)).max().unwrap_or_default()
    }

    /// Some of its nodes, among which is the largest of each zone.
    pub(super) fn largest(&self, group: &Group, resource: &str) -> impl Iterator<Item = &Node<'_>> {
        self.leaders(group, Measure::Size(resource)).map(|node| self.node(node))
    }

    fn leaders(&self, group: &Group, measure: Measure<'_>) -> impl Iterator<Item = usize> {
        let of_rests = group.rests.iter().filter_map(move |rest| rest.most_first(measure, self.site).next());
        of_rests.chain(group.alone.iter().copied())
    }
}
