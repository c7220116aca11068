//! The nodes, and the pods that are on them.

use std::collections::{BTreeMap, HashMap};

use crate::kubernetes::names::HOSTNAME;
use crate::kubernetes::{Demand, Node, Pod, Quantity, RunningPod};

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

/// A node like one that exists, as it would be on joining.
pub(super) struct NewNode<'a> {
    pub node: Node<'a>,
    pub daemons: Vec<&'a Resident<'a>>,
}

#[derive(Default)]
pub struct Site<'a> {
    pub nodes: &'a [Node<'a>],
    by_name: HashMap<&'a str, &'a Node<'a>>,
    by_node: HashMap<&'a str, Vec<&'a Resident<'a>>>,
    /// By node and resource.
    used: HashMap<(&'a str, &'a str), Quantity>,
    by_namespace: BTreeMap<&'a str, Vec<&'a Resident<'a>>>,
    /// Those whose required anti-affinity looks beyond their own namespace.
    far_reaching: Vec<&'a Resident<'a>>,
}

impl<'a> Site<'a> {
    /// Pods that are not bound are left out.
    pub fn new(nodes: &'a [Node<'a>], residents: impl IntoIterator<Item = &'a Resident<'a>>) -> Self {
        let by_name = nodes.iter().map(|node| (&*node.name, node)).collect();
        let mut site = Self { nodes, by_name, ..Self::default() };
        for resident in residents {
            let Some(node) = resident.pod.node_name() else { continue };
            site.by_node.entry(node).or_default().push(resident);
            for resource in resident.demand.requests.keys().map(String::as_str).chain(["pods"]) {
                let used = site.used.entry((node, resource)).or_default();
                *used = *used + resident.takes(resource);
            }
            site.by_namespace.entry(resident.namespace).or_default().push(resident);
            let terms = resident.pod.repelling_terms(resident.namespace);
            site.far_reaching.extend(terms.iter().any(|it| !it.looks_only_in(resident.namespace)).then_some(resident));
        }
        site
    }

    pub fn node_of(&self, pod: &RunningPod<'_>) -> Option<&'a Node<'a>> {
        self.by_name.get(pod.node_name()?).copied()
    }

    pub(super) fn on(&self, node: &Node<'_>) -> &[&'a Resident<'a>] {
        self.by_node.get(&*node.name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn new_node(&self, like: &str) -> Option<NewNode<'a>> {
        // No real node can have this name.
        const NAME: &str = "(new)";
        let mut node = Node::clone(self.by_name.get(like)?);
        let is_daemon = |it: &&Resident<'_>| it.pod.controller().is_some_and(|owner| &*owner.kind == "DaemonSet");
        let daemons = self.on(&node).iter().copied().filter(is_daemon).collect();
        node.name = NAME.into();
        node.labels.insert(HOSTNAME, NAME);
        Some(NewNode { node, daemons })
    }

    pub(super) fn used(&self, node: &Node<'_>, resource: &str) -> Quantity {
        self.used.get(&(&*node.name, resource)).copied().unwrap_or_default()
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
