//! All that the capacity check works from.

use super::pools::Pool;
use crate::edit::Edit;
use crate::kubernetes::{Demand, Node, NodeSelection, Pod, RunningPod};

/// Label lookups for one pass over the nodes and pods. It keeps the check well inside the host's timeout.
const MOST_LOOKUPS: usize = 400_000;

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// As it will be after mutation.
    pub pod: &'a Pod<'a>,
    /// What the policy added to it, so that a message can name the setting.
    pub edits: &'a [Edit],
    /// With those that are already placed.
    pub replicas: u64,
    /// The workload's replicas of every kind.
    pub of_all: u64,
    pub nodes: &'a [Node<'a>],
    pub pools: &'a [Pool<'a>],
    pub neighbours: Neighbours<'a>,
    pub pinned: &'a [Pinned],
}

/// Live pods.
#[derive(Clone, Copy, Default)]
pub struct Neighbours<'a> {
    /// Those of other workloads, bound or not.
    pub strangers: &'a [&'a RunningPod<'a>],
    /// Bound replicas that stay where they are.
    pub placed: &'a [&'a RunningPod<'a>],
    /// Bound replicas that a rollout will replace.
    pub leaving: &'a [&'a RunningPod<'a>],
    /// Pods that are not replicas and yet take room on their nodes, with what each takes.
    pub occupants: Option<(&'a [&'a RunningPod<'a>], &'a Demand)>,
    /// False if there may be others.
    pub are_all: bool,
}

/// Replicas that are yet to be placed, and whose volumes can be attached only on the same nodes.
pub struct Pinned {
    pub replicas: u64,
    pub volumes: Vec<NodeSelection<'static>>,
}

impl Pinned {
    pub fn reaches(&self, node: &Node<'_>) -> bool {
        self.volumes.iter().all(|volume| volume.mismatch(node).is_none())
    }
}

impl Problem<'_> {
    pub(super) fn unplaced(&self) -> u64 {
        self.replicas.saturating_sub(self.neighbours.placed.len() as u64)
    }

    pub fn is_affordable(&self) -> bool {
        let pod = self.pod;
        let hard =
            || pod.separating_rules().chain(pod.affinity.iter().map(|term| &term.rule)).filter(|rule| rule.is_hard());
        let conditions: usize = hard().flat_map(|rule| &rule.selector).map(|selector| selector.lookups()).sum();
        let volumes: usize = self.pinned.iter().flat_map(|group| &group.volumes).map(NodeSelection::lookups).sum();
        let for_a_node = pod.nodes.lookups() + 2 * hard().count() + pod.demand().requests.len() + volumes / 4;
        let taints: usize = self.nodes.iter().map(|node| node.taints.len()).sum();
        let for_pools: usize = self.pools.iter().map(|pool| pool.lookups(pod)).sum();
        let all = [
            self.nodes.len().saturating_mul(for_a_node),
            taints.saturating_mul(pod.tolerations.len()) / 4,
            (self.neighbours.strangers.len() + self.neighbours.leaving.len()).saturating_mul(conditions),
            for_pools,
        ];
        all.into_iter().fold(0, usize::saturating_add) <= MOST_LOOKUPS
    }
}
