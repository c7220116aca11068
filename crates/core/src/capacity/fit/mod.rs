//! Whether one pod can be placed now, beside every pod that is running.
//!
//! The rest of `capacity` bounds a whole workload from what a webhook can see. This sees all, and so
//! gives the scheduler's own answer.

mod blocker;
mod company;
mod remedy;
mod site;

pub use blocker::{Blocker, Group};
pub use remedy::{Remedy, Step};
pub use site::{Resident, Site};

use std::collections::BTreeMap;
use std::ptr;
use std::rc::Rc;

use super::crowd::Crowd;
use super::division::Division;
use super::filter::{Filter, Obstacle, Slot, Tolerance};
use super::problem::{Neighbours, Problem};
use crate::kubernetes::{Node, NodeSelection, Pod, Quantity, RunningPod};
use company::Company;
use site::NewNode;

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
    /// A node that is taken to have joined.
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

    /// Each node, with the first thing that rules it out.
    fn verdicts(&self) -> Vec<(&Node<'_>, Option<Blocker>)> {
        let others = self.others();
        let nodes = self.site.nodes.iter().chain(self.added.iter().map(|new| &new.node));
        let (crowded, slots) = (self.problem(&others), self.slots(nodes.clone()));
        let (crowd, company) = (Crowd::new(&crowded), Company::new(&self.pod, &others, self.site));
        let hard = self.pod.spread.iter().enumerate().filter(|(_, it)| it.rule.is_hard());
        let skews: Vec<_> = hard
            .map(|(index, it)| {
                (index, too_full(&Division::of_constraint(it, &slots, crowded.neighbours, self.pod.namespace)))
            })
            .collect();
        let blocker = |(place, slot): (usize, &Slot<'_>)| {
            let node = slot.node;
            (self.by_rules(slot))
                .or_else(|| company.lacking(node).map(Blocker::Affinity))
                .or_else(|| self.by_volumes(node))
                .or_else(|| Blocker::of(crowd.repels(node)?, &self.pod))
                .or_else(|| skews.iter().find(|(_, too_full)| too_full[place]).map(|&(index, _)| Blocker::Skew(index)))
                .or_else(|| self.by_ports(node))
                .or_else(|| self.by_resources(node))
        };
        nodes.zip(slots.iter().enumerate().map(blocker)).collect()
    }

    pub fn fits(&self) -> bool {
        self.verdicts().iter().any(|(_, blocker)| blocker.is_none())
    }

    /// The indexes of the nodes that the pod's selection, tolerations and required affinity allow.
    pub fn admitting(&self) -> Vec<usize> {
        let others = if self.pod.affinity.required.is_empty() { Vec::new() } else { self.others() };
        let company = Company::new(&self.pod, &others, self.site);
        let admits = |slot: &Slot<'_>| self.by_rules(slot).is_none() && company.lacking(slot.node).is_none();
        self.slots(self.site.nodes).iter().enumerate().filter(|(_, slot)| admits(slot)).map(|it| it.0).collect()
    }

    pub fn can_mount(&self, node: &Node<'_>) -> bool {
        self.by_volumes(node).is_none()
    }

    pub fn has_room(&self, node: &Node<'_>) -> bool {
        self.by_resources(node).is_none()
    }

    /// Whether this node would take the pod, but for the rules between pods.
    pub fn suits(&self, node: &Node<'_>) -> bool {
        self.by_rules(&self.slots([node])[0]).is_none() && self.can_mount(node)
    }

    /// Of this many such pods, how many would stay Pending even if the cluster were empty.
    pub fn shortfall(&self, replicas: u64) -> u64 {
        Problem { replicas, of_all: replicas, ..self.problem(&[]) }.shortfall()
    }

    fn problem<'s>(&'s self, strangers: &'s [&'s RunningPod<'s>]) -> Problem<'s> {
        Problem {
            pod: &self.pod,
            edits: &[],
            replicas: 1,
            of_all: 1,
            nodes: self.site.nodes,
            pools: &[],
            neighbours: Neighbours { strangers, ..Neighbours::default() },
            pinned: &[],
        }
    }

    fn slots<'s>(&'s self, nodes: impl IntoIterator<Item = &'s Node<'s>>) -> Vec<Slot<'s>> {
        let filter = Filter::new(&self.problem(&[]), Tolerance::AsWritten);
        nodes.into_iter().map(|node| filter.slot(node)).collect()
    }

    fn others(&self) -> Vec<&'a RunningPod<'a>> {
        self.site.bearing_on(&self.pod).filter(|it| !self.is_gone(it)).map(|it| &it.pod).collect()
    }

    fn is_gone(&self, resident: &Resident<'_>) -> bool {
        self.gone.iter().any(|gone| ptr::eq(*gone, resident))
    }

    fn by_rules(&self, slot: &Slot<'_>) -> Option<Blocker> {
        // What is free says more than the size of the node, and comes last.
        slot.obstacle.filter(|it| !matches!(it, Obstacle::TooSmall(_))).and_then(|it| Blocker::of(it, &self.pod))
    }

    fn by_volumes(&self, node: &Node<'_>) -> Option<Blocker> {
        self.mounts.iter().find_map(|Mount { claim, nodes }| match nodes {
            Some(nodes) => nodes.mismatch(node).map(|_| Blocker::Volume(claim.clone())),
            None => Some(Blocker::NoClaim(claim.clone())),
        })
    }

    fn by_ports(&self, node: &Node<'_>) -> Option<Blocker> {
        self.pod.demand().host_ports.iter().find_map(|port| {
            let mut staying = self.residents(node).iter().filter(|it| !self.is_gone(it));
            staying
                .any(|it| it.demand.host_ports.iter().any(|it| it.conflicts_with(port)))
                .then(|| Blocker::HostPort(port.clone()))
        })
    }

    fn by_resources(&self, node: &Node<'_>) -> Option<Blocker> {
        let mut requests = self.requests.iter();
        let lacking = requests.find(|(name, amount)| self.free(node, name).is_some_and(|free| free < **amount));
        lacking.map(|(name, _)| Blocker::Resource(name.clone()))
    }

    fn as_added(&self, node: &Node<'_>) -> Option<&NewNode<'a>> {
        self.added.as_deref().filter(|new| *new.node.name == *node.name)
    }

    fn residents(&self, node: &Node<'_>) -> &[&'a Resident<'a>] {
        self.as_added(node).map_or_else(|| self.site.on(node), |new| &new.daemons)
    }

    /// None where the node's size is not known.
    fn free(&self, node: &Node<'_>, resource: &str) -> Option<Quantity> {
        let used = match self.as_added(node) {
            Some(new) => new.daemons.iter().fold(Quantity::ZERO, |used, it| used + it.takes(resource)),
            None => self.site.used(node, resource),
        };
        let leaving = self.gone.iter().filter(|it| it.pod.node_name() == Some(&node.name));
        Some(node.has_of(resource)?.less(leaving.fold(used, |used, it| used.less(it.takes(resource)))))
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
