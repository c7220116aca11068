//! Whether one pod can be placed now, beside every pod that is running.
//!
//! The rest of `capacity` bounds a whole workload from what a webhook can see. This sees all, and so
//! gives the scheduler's own answer.

mod blocker;
mod choices;
mod company;
mod group;
mod memo;
mod needs;
mod register;
mod remedy;
mod sample;
mod site;
mod sort;

pub use blocker::Blocker;
pub use choices::Horizon;
pub use group::Group;
pub use memo::Memo;
pub use remedy::{Remedy, Step};
pub use site::{Resident, Site};

use std::collections::BTreeMap;
use std::ptr;
use std::rc::Rc;

use super::crowd::Crowd;
use super::division::Division;
use super::filter::{Filter, Obstacle, Tolerance};
use super::problem::{Neighbours, Problem};
use crate::kubernetes::{Node, NodeSelection, Pod, Quantity, Requirement, RunningPod, SpreadConstraint};
use company::Company;
use sample::Lot;
use site::{Load, NewNode};
use sort::Detail;

/// A claim that the pod mounts, and the nodes that can attach its volume.
#[derive(Clone, Debug)]
pub struct Mount {
    pub claim: String,
    /// None if there is no such claim.
    pub nodes: Option<NodeSelection<'static>>,
}

/// One pod, on its way to a node.
#[derive(Clone)]
pub struct Attempt<'a> {
    site: &'a Site<'a>,
    pod: Pod<'a>,
    mounts: &'a [Mount],
    requests: BTreeMap<String, Quantity>,
    /// Pods that are taken to have left.
    gone: Vec<&'a Resident<'a>>,
    /// A node that is taken to have joined. Its index follows those of the site.
    added: Option<Rc<NewNode<'a>>>,
}

impl<'a> Attempt<'a> {
    pub fn new(site: &'a Site<'a>, mut pod: Pod<'a>, mounts: &'a [Mount]) -> Self {
        pod.replicas = None;
        let mut requests = pod.demand().requests.clone();
        requests.insert("pods".to_owned(), Quantity::ONE);
        Self { site, pod, mounts, requests, gone: Vec::new(), added: None }
    }

    /// As the replacement of a pod that has gone.
    pub fn replacing(mut self, old: &'a Resident<'a>) -> Self {
        self.gone.push(old);
        self
    }

    /// A node that would take the pod.
    pub fn open_node(&self) -> Option<&Node<'_>> {
        let needs = self.needs();
        let mut open = self.verdicts(Detail::Whether).into_iter().filter(|(_, blocker)| blocker.is_none());
        open.find_map(|(lot, _)| needs.met_in(&lot).next()).map(|node| self.node(node))
    }

    /// Whether this node would take the pod, but for the rules between pods.
    pub fn suits(&self, node: &Node<'_>) -> bool {
        self.by_rules(&self.filter(), node).or_else(|| self.by_volumes(node)).is_none()
    }

    /// Each lot with the first thing that rules it out, other than what is free on its nodes.
    fn verdicts(&self, detail: Detail) -> Vec<(Lot, Option<Blocker>)> {
        let neighbours = self.neighbours();
        let lots = self.sample(&neighbours, detail);
        let nodes: Vec<_> = lots.iter().map(|lot| self.node(lot.node).clone()).collect();
        let pods: Vec<_> = neighbours.iter().map(|it| &it.pod).collect();
        let (crowded, filter) = (self.problem(&nodes, &pods), self.filter());
        let (crowd, company) = (Crowd::new(&crowded), Company::new(&self.pod, &neighbours, self.site));
        let slots: Vec<_> = nodes.iter().map(|node| filter.slot(node)).collect();
        let divide = |constraint| Division::of_constraint(constraint, &slots, crowded.neighbours, self.pod.namespace);
        let skews: Vec<_> = self.hard_spread().map(|(index, it)| (index, too_full(&divide(it)))).collect();
        let blockers = nodes.iter().enumerate().map(|(place, node)| {
            (self.by_rules(&filter, node))
                .or_else(|| company.lacking(node).map(Blocker::Affinity))
                .or_else(|| self.by_volumes(node))
                .or_else(|| Blocker::of(crowd.repels(node)?, &self.pod))
                .or_else(|| skews.iter().find(|(_, too_full)| too_full[place]).map(|&(index, _)| Blocker::Skew(index)))
        });
        lots.into_iter().zip(blockers).collect()
    }

    fn problem<'s>(&'s self, nodes: &'s [Node<'s>], strangers: &'s [&'s RunningPod<'s>]) -> Problem<'s> {
        Problem {
            pod: &self.pod,
            edits: &[],
            replicas: 1,
            of_all: 1,
            nodes,
            pools: &[],
            neighbours: Neighbours { strangers, ..Neighbours::default() },
            pinned: &[],
        }
    }

    fn filter(&self) -> Filter<'_> {
        Filter::new(&self.problem(&[], &[]), Tolerance::AsWritten)
    }

    /// Each with its index among the pod's constraints.
    fn hard_spread(&self) -> impl Iterator<Item = (usize, &SpreadConstraint)> {
        self.pod.spread.iter().enumerate().filter(|(_, it)| it.rule.is_hard())
    }

    fn volume_requirements(&self) -> impl Iterator<Item = &Requirement> {
        self.mounts.iter().flat_map(|mount| &mount.nodes).flat_map(NodeSelection::requirements)
    }

    fn neighbours(&self) -> Vec<&'a Resident<'a>> {
        self.site.register.bearing_on(&self.pod).into_iter().filter(|it| !self.is_gone(it)).collect()
    }

    fn is_gone(&self, resident: &Resident<'_>) -> bool {
        self.gone.iter().any(|gone| ptr::eq(*gone, resident))
    }

    fn by_rules(&self, filter: &Filter<'_>, node: &Node<'_>) -> Option<Blocker> {
        // What is free says more than the size of the node, and comes last.
        filter
            .slot(node)
            .obstacle
            .filter(|it| !matches!(it, Obstacle::TooSmall(_)))
            .and_then(|it| Blocker::of(it, &self.pod))
    }

    fn by_volumes(&self, node: &Node<'_>) -> Option<Blocker> {
        self.mounts.iter().find_map(|Mount { claim, nodes }| match nodes {
            Some(nodes) => nodes.mismatch(node).map(|_| Blocker::Volume(claim.clone())),
            None => Some(Blocker::NoClaim(claim.clone())),
        })
    }

    fn node(&self, index: usize) -> &Node<'a> {
        self.new_node(index).map_or_else(|| &self.site.nodes[index], |new| &new.node)
    }

    fn load(&self, index: usize) -> &Load<'a> {
        self.new_node(index).map_or_else(|| &self.site.loads[index], |new| &new.load)
    }

    fn new_node(&self, index: usize) -> Option<&NewNode<'a>> {
        self.added.as_deref().filter(|_| index == self.site.nodes.len())
    }
}

/// For each node, whether the pod would take its domain further above the emptiest than `maxSkew` allows.
fn too_full(division: &Division<'_>) -> Vec<bool> {
    let counts = || division.domains.iter().map(|domain| domain.present);
    let emptiest = if division.missing_domains() > 0 { 0 } else { counts().min().unwrap_or(0) };
    let is_over = |domain: usize| {
        let skew = division.domains[domain].present + u64::from(division.rule.selects_self) - emptiest;
        Some(skew) > division.max_skew()
    };
    division.of_slot.iter().map(|domain| domain.is_some_and(is_over)).collect()
}
