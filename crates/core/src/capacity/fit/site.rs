//! The nodes, and the pods that are on them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::Memo;
use super::register::Register;
use super::sort::{Measure, Sort, Sorts};
use crate::kubernetes::names::HOSTNAME;
use crate::kubernetes::{AffinityTerm, Demand, Node, Quantity, RunningPod};

/// Starts the key of each taint that Kubernetes gives a node that is cordoned or unwell.
pub(super) const CONDITION: &str = "node.kubernetes.io/";

/// A live pod, with what it takes from its node.
pub struct Resident<'a> {
    pub pod: RunningPod<'a>,
    pub namespace: &'a str,
    /// Shared among replicas, to save memory.
    pub demand: Arc<Demand>,
}

impl Resident<'_> {
    pub(super) fn repelling_terms(&self) -> &[AffinityTerm] {
        self.pod.repelling_terms(self.namespace)
    }

    pub(super) fn takes(&self, resource: &str) -> Quantity {
        match resource {
            "pods" => Quantity::ONE,
            _ => self.demand.requests.get(resource).copied().unwrap_or_default(),
        }
    }
}

/// The pods on one node, and what they take together.
#[derive(Clone, Default)]
pub(super) struct Load<'a> {
    pub residents: Vec<&'a Resident<'a>>,
    used: BTreeMap<&'a str, Quantity>,
}

impl<'a> Load<'a> {
    /// Once pods that take this much have left. A node of unknown size has no limit.
    pub fn free(&self, node: &Node<'_>, resource: &str, leaving: Quantity) -> Quantity {
        node.has_of(resource).map_or(Quantity::UNLIMITED, |size| size.less(self.used(resource).less(leaving)))
    }

    fn used(&self, resource: &str) -> Quantity {
        self.used.get(resource).copied().unwrap_or_default()
    }

    fn add(&mut self, resident: &'a Resident<'a>) {
        self.residents.push(resident);
        for resource in resident.demand.requests.keys().map(String::as_str).chain(["pods"]) {
            self.used.insert(resource, self.used(resource) + resident.takes(resource));
        }
    }
}

/// A node like one that exists, as it would be on joining: with its DaemonSets' pods.
pub(super) struct NewNode<'a> {
    pub node: Node<'a>,
    pub load: Load<'a>,
}

pub struct Site<'a> {
    pub nodes: &'a [Node<'a>],
    pub(super) zone_key: &'a str,
    /// One for each node.
    pub(super) loads: Vec<Load<'a>>,
    pub(super) register: Register<'a>,
    /// Every node.
    pub(super) all: Sort,
    pub(super) sorts: Memo<Sorts>,
    by_name: HashMap<&'a str, usize>,
    /// None where it does not tell one node.
    by_hostname: HashMap<&'a str, Option<usize>>,
}

impl<'a> Site<'a> {
    /// Pods that are on none of the nodes are left out.
    pub fn new(nodes: &'a [Node<'a>], zone_key: &'a str, pods: impl IntoIterator<Item = &'a Resident<'a>>) -> Self {
        let by_name: HashMap<_, _> = nodes.iter().map(|node| &*node.name).zip(0..).collect();
        let mut by_hostname = HashMap::new();
        for (index, node) in nodes.iter().enumerate() {
            // A volume could compare a number without naming it.
            let Some(name) = node.labels.get(HOSTNAME).filter(|name| name.parse::<i64>().is_err()) else { continue };
            by_hostname.entry(name).and_modify(|only| *only = None).or_insert(Some(index));
        }
        let (mut loads, mut residents) = (vec![Load::default(); nodes.len()], Vec::new());
        for resident in pods {
            let Some(&node) = resident.pod.node_name().and_then(|name| by_name.get(name)) else { continue };
            Load::add(&mut loads[node], resident);
            residents.push(resident);
        }
        let (register, all) = (Register::new(residents), Sort::of((0..nodes.len()).collect()));
        Self { nodes, zone_key, loads, register, all, sorts: Memo::default(), by_name, by_hostname }
    }

    pub fn node_of(&self, pod: &RunningPod<'_>) -> Option<&'a Node<'a>> {
        Some(&self.nodes[self.named(pod.node_name()?)?])
    }

    pub(super) fn named(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// None unless one node alone has it.
    pub(super) fn with_hostname(&self, name: &str) -> Option<usize> {
        *self.by_hostname.get(name)?
    }

    pub(super) fn amount(&self, node: usize, measure: Measure<'_>) -> Quantity {
        match measure {
            Measure::Free(resource) => self.loads[node].free(&self.nodes[node], resource, Quantity::ZERO),
            Measure::Size(resource) => self.nodes[node].has_of(resource).unwrap_or(Quantity::UNLIMITED),
        }
    }

    pub(super) fn new_node(&self, like: &str) -> Option<NewNode<'a>> {
        // No real node can have this name.
        const NAME: &str = "(new)";
        let index = self.named(like)?;
        let mut new = NewNode {
            node: Node { name: NAME.into(), cordoned: false, ..self.nodes[index].clone() },
            load: Load::default(),
        };
        new.node.labels.insert(HOSTNAME, NAME);
        new.node.taints.retain(|taint| !taint.key.starts_with(CONDITION));
        let is_daemon = |it: &&Resident<'_>| it.pod.controller().is_some_and(|owner| &*owner.kind == "DaemonSet");
        self.loads[index].residents.iter().copied().filter(is_daemon).for_each(|daemon| new.load.add(daemon));
        Some(new)
    }
}
