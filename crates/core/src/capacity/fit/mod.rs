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

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::ptr;
use std::rc::Rc;

use super::crowd::Crowd;
use super::division::Division;
use super::filter::{Filter, Obstacle, Tolerance};
use super::problem::{Neighbours, Problem};
use crate::kubernetes::{Node, NodeSelection, Pod, Quantity, RunningPod};
use company::Company;
use site::{Load, NewNode};

type Verdict<'a> = (&'a Node<'a>, Option<Blocker>);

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

    /// Gives `look` each node with the first thing that rules it out, judged only as it is asked for.
    fn with_verdicts<'s, T>(&'s self, look: impl FnOnce(&mut dyn Iterator<Item = Verdict<'s>>) -> T) -> T {
        let others = self.others();
        let nodes = self.added.iter().map(|new| &new.node).chain(self.site.nodes);
        let (crowded, filter) = (self.problem(&others), self.filter());
        let (crowd, company) = (Crowd::new(&crowded), Company::new(&self.pod, &others, self.site));
        let slots = LazyCell::new(|| Vec::from_iter(nodes.clone().map(|node| filter.slot(node))));
        let hard = self.pod.spread.iter().enumerate().filter(|(_, it)| it.rule.is_hard());
        let divide = |constraint| Division::of_constraint(constraint, &slots, crowded.neighbours, self.pod.namespace);
        let skews: Vec<_> = hard.map(|(index, constraint)| (index, too_full(&divide(constraint)))).collect();
        look(&mut nodes.clone().enumerate().map(|(place, node)| {
            let blocker = (self.by_rules(&filter, node))
                .or_else(|| company.lacking(node).map(Blocker::Affinity))
                .or_else(|| self.by_volumes(node))
                .or_else(|| Blocker::of(crowd.repels(node)?, &self.pod))
                .or_else(|| skews.iter().find(|(_, too_full)| too_full[place]).map(|&(index, _)| Blocker::Skew(index)))
                .or_else(|| self.by_ports(node))
                .or_else(|| self.by_resources(node));
            (node, blocker)
        }))
    }

    /// The first node that would take the pod.
    pub fn open_node(&self) -> Option<&Node<'_>> {
        self.with_verdicts(|verdicts| verdicts.filter_map(|(node, blocker)| blocker.is_none().then_some(node)).next())
    }

    /// The indexes of the nodes that the pod's selection, tolerations and required affinity allow.
    pub fn admitting(&self) -> Vec<usize> {
        let others = if self.pod.affinity.required.is_empty() { Vec::new() } else { self.others() };
        let (company, filter) = (Company::new(&self.pod, &others, self.site), self.filter());
        let admits = |node| self.by_rules(&filter, node).is_none() && company.lacking(node).is_none();
        self.site.nodes.iter().enumerate().filter(|(_, node)| admits(node)).map(|(index, _)| index).collect()
    }

    pub fn can_mount(&self, node: &Node<'_>) -> bool {
        self.by_volumes(node).is_none()
    }

    pub fn has_room(&self, node: &Node<'_>) -> bool {
        self.by_resources(node).is_none()
    }

    /// Whether this node would take the pod, but for the rules between pods.
    pub fn suits(&self, node: &Node<'_>) -> bool {
        self.by_rules(&self.filter(), node).is_none() && self.can_mount(node)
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

    fn filter(&self) -> Filter<'_> {
        Filter::new(&self.problem(&[]), Tolerance::AsWritten)
    }

    fn others(&self) -> Vec<&'a RunningPod<'a>> {
        self.site.bearing_on(&self.pod).filter(|it| !self.is_gone(it)).map(|it| &it.pod).collect()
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

    fn by_ports(&self, node: &Node<'_>) -> Option<Blocker> {
        self.pod.demand().host_ports.iter().find_map(|port| {
            let mut staying = self.load(node)?.residents.iter().filter(|it| !self.is_gone(it));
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

    fn load(&self, node: &Node<'_>) -> Option<&Load<'a>> {
        self.site.load(node).or(self.added.as_ref().map(|new| &new.load))
    }

    /// None where the node's size is not known.
    fn free(&self, node: &Node<'_>, resource: &str) -> Option<Quantity> {
        let used = self.load(node)?.used(resource);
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
