//! All that the capacity check works from.

use super::pools::Pool;
use crate::edit::Edit;
use crate::kubernetes::{Demand, Node, NodeSelection, Pod, RunningPod};

/// Of the sorts of node that one pool, and that all pools, are split into.
const MOST_SORTS: usize = 64;
const MOST_SORTS_IN_ALL: usize = 2048;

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

    pub(super) fn most_sorts(&self) -> usize {
        (MOST_SORTS_IN_ALL / self.pools.len().max(1)).clamp(1, MOST_SORTS)
    }
}
