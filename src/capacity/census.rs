//! Sorts the nodes into those that admit the pod and those that do not, and why.

use crate::kubernetes::names::UNSCHEDULABLE;
use crate::kubernetes::{Node, Pod, SpreadConstraint, Taint};

pub type Tolerates<'t> = dyn Fn(&Taint<'_>) -> bool + 't;

#[derive(Clone, Copy)]
pub enum Reason<'a> {
    Selection(&'a str),
    Cordon,
    Taint(&'a Taint<'a>),
    /// Hard spread needs its key on the node, whichever pods it counts.
    Unlabelled(&'a str),
}

pub struct Census<'a> {
    pub eligible: Vec<&'a Node<'a>>,
    pub ruled_out: Vec<RuledOut<'a>>,
}

pub struct RuledOut<'a> {
    pub node: &'a Node<'a>,
    pub reason: Reason<'a>,
    selected: bool,
    tolerated: bool,
    labelled: bool,
}

impl<'a> Census<'a> {
    pub fn take(pod: &'a Pod<'a>, nodes: &'a [Node<'a>], tolerates: &Tolerates<'_>) -> Self {
        let cordon = Taint { key: UNSCHEDULABLE.into(), value: None, effect: "NoSchedule".into() };
        let tolerates_cordon = tolerates(&cordon);
        let hard_keys = || pod.spread.iter().filter(|each| each.rule.hard).map(|each| each.rule.topology_key.as_str());

        let mut census = Self { eligible: Vec::new(), ruled_out: Vec::new() };
        for node in nodes {
            let selection = pod.nodes.rules_out(node).map(Reason::Selection);
            let taint = match node.is_cordoned() && !tolerates_cordon {
                true => Some(Reason::Cordon),
                false => node.repelling_taints().find(|taint| !tolerates(taint)).map(Reason::Taint),
            };
            let label = hard_keys().find(|key| !node.labels().has(key)).map(Reason::Unlabelled);
            match selection.or(taint).or(label) {
                None => census.eligible.push(node),
                Some(reason) => census.ruled_out.push(RuledOut {
                    node,
                    reason,
                    selected: selection.is_none(),
                    tolerated: taint.is_none(),
                    labelled: label.is_none(),
                }),
            }
        }
        census
    }

    /// Nodes that take no replica, but whose domains the constraint still counts.
    pub fn idle_under(&self, constraint: &SpreadConstraint) -> impl Iterator<Item = &'a Node<'a>> {
        let counted = move |out: &&RuledOut<'a>| {
            out.labelled
                && (out.selected || !constraint.honors_node_affinity)
                && (out.tolerated || !constraint.honors_taints)
        };
        self.ruled_out.iter().filter(counted).map(|out| out.node)
    }
}
