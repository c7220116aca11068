//! The nodes, and the pods that are on them.

use std::collections::{BTreeMap, HashMap};

use crate::kubernetes::names::HOSTNAME;
use crate::kubernetes::{Demand, Node, Pod, Quantity, RunningPod};

/// Starts the key of each taint that Kubernetes gives a node that is cordoned or unwell.
pub(super) const CONDITION: &str = "node.kubernetes.io/";

/// A live pod, with what it takes from its node.
pub struct Resident<'a> {
    pub pod: RunningPod<'a>,
    pub namespace: &'a str,
    pub demand: Demand,
}

impl Resident<'_> {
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
    pub fn used(&self, resource: &str) -> Quantity {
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

#[derive(Default)]
pub struct Site<'a> {
    pub nodes: &'a [Node<'a>],
    /// One for each node.
    loads: Vec<Load<'a>>,
    by_name: HashMap<&'a str, usize>,
    by_namespace: BTreeMap<&'a str, Vec<&'a Resident<'a>>>,
    /// Those whose required anti-affinity looks beyond their own namespace.
    far_reaching: Vec<&'a Resident<'a>>,
}

impl<'a> Site<'a> {
    /// Pods that are on none of the nodes are left out.
    pub fn new(nodes: &'a [Node<'a>], residents: impl IntoIterator<Item = &'a Resident<'a>>) -> Self {
        let by_name = nodes.iter().map(|node| &*node.name).zip(0..).collect();
        let mut site = Self { nodes, loads: vec![Load::default(); nodes.len()], by_name, ..Self::default() };
        for resident in residents {
            let Some(&node) = resident.pod.node_name().and_then(|name| site.by_name.get(name)) else { continue };
            site.loads[node].add(resident);
            site.by_namespace.entry(resident.namespace).or_default().push(resident);
            let terms = resident.pod.repelling_terms(resident.namespace);
            site.far_reaching.extend(terms.iter().any(|it| !it.looks_only_in(resident.namespace)).then_some(resident));
        }
        site
    }

    pub fn node_of(&self, pod: &RunningPod<'_>) -> Option<&'a Node<'a>> {
        Some(&self.nodes[*self.by_name.get(pod.node_name()?)?])
    }

    /// None unless the node is one of `nodes`.
    pub(super) fn load(&self, node: &Node<'_>) -> Option<&Load<'a>> {
        Some(&self.loads[self.nodes.element_offset(node)?])
    }

    pub(super) fn new_node(&self, like: &str) -> Option<NewNode<'a>> {
        // No real node can have this name.
        const NAME: &str = "(new)";
        let index = *self.by_name.get(like)?;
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

    /// The pods that this one's hard rules may select, or whose own may select it. Its namespace comes first.
    pub(super) fn bearing_on(&self, pod: &Pod<'_>) -> impl Iterator<Item = &'a Resident<'a>> {
        let mut terms = pod.anti_affinity.required.iter().chain(&pod.affinity.required);
        let beyond: Vec<_> = match terms.all(|term| term.looks_only_in(pod.namespace)) {
            true => self.far_reaching.iter().collect(),
            false => self.by_namespace.values().flatten().collect(),
        };
        let own = self.by_namespace.get(pod.namespace).into_iter().flatten();
        own.chain(beyond.into_iter().filter(|it| it.namespace != pod.namespace)).copied()
    }
}
