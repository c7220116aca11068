//! The nodes as one pod finds them, and the room that they have for its replicas.

use super::filter::{Filter, Slot, Tolerance};
use super::problem::Problem;
use super::room::Room;
use crate::kubernetes::Node;

/// Most workloads fit on this many nodes, which spares trying the rest.
const FIRST_FEW: usize = 64;

pub struct Estimate<'a> {
    pub problem: &'a Problem<'a>,
    /// Where there is room to spare, only those that were tried.
    pub slots: Vec<Slot<'a>>,
    pub(super) room: Room<'a>,
    pub(super) filter: Filter<'a>,
}

impl Problem<'_> {
    pub fn estimate<T>(&self, read: impl FnOnce(&Estimate<'_>) -> T) -> T {
        let sorts = self.sorts();
        let generous = Estimate::new(self, &sorts, Tolerance::WithPlugins);
        // More nodes usually mean more room, but a small extra zone can hold back the others. A shortage
        // must stand whether or not the optional plugins are on.
        if generous.shortfall() > 0 && self.pod.spread.iter().any(|constraint| constraint.honors_taints) {
            let plain = Estimate::new(self, &sorts, Tolerance::AsWritten);
            if plain.room.total > generous.room.total {
                return read(&plain);
            }
        }
        read(&generous)
    }

    pub fn shortfall(&self) -> u64 {
        self.estimate(|estimate| estimate.shortfall())
    }

    pub(super) fn shortfall_but_for_taints(&self) -> u64 {
        Estimate::new(self, &self.sorts(), Tolerance::Everything).shortfall()
    }

    /// Each with the index of its pool.
    fn sorts(&self) -> Vec<(usize, Node<'_>)> {
        let growing = self.pools.iter().enumerate().filter(|(_, pool)| pool.spare > 0);
        growing.flat_map(|(index, pool)| pool.sorts(self.pod).into_iter().map(move |node| (index, node))).collect()
    }
}

impl<'a> Estimate<'a> {
    fn new(problem: &'a Problem<'a>, sorts: &'a [(usize, Node<'a>)], tolerance: Tolerance) -> Self {
        let filter = Filter::new(problem, tolerance);
        let future = sorts.iter().map(|(pool, node)| filter.future_slot(node, (*pool, problem.pools[*pool].spare)));
        let mut slots: Vec<_> = future.collect();

        // Without hard spread, more nodes never mean less room.
        let must_try_all = problem.pod.spread.iter().any(|it| it.rule.is_hard()) || !problem.pinned.is_empty();
        let mut untried = problem.nodes;
        loop {
            let batch = if must_try_all { untried.len() } else { untried.len().min(FIRST_FEW + 4 * slots.len()) };
            slots.extend(untried.split_off(..batch).into_iter().flatten().map(|node| filter.slot(node)));
            let room = Room::measure(problem, &slots);
            if untried.is_empty() || room.total > problem.unplaced() {
                return Self { problem, slots, room, filter };
            }
        }
    }

    pub fn shortfall(&self) -> u64 {
        self.problem.unplaced().saturating_sub(self.room.total)
    }

    /// Whether the scheduler reaches the bound in whatever order it goes. With several rules, or with
    /// replicas that differ, an early choice can strand a later replica.
    pub(super) fn is_exact(&self) -> bool {
        let problem = self.problem;
        let growing = problem.pools.iter().filter(|pool| pool.spare > 0).count();
        self.room.counts_every_rule
            && self.room.divisions.len() + usize::from(growing > 0) <= 1
            && problem.pinned.is_empty()
            && problem.neighbours.leaving.is_empty()
            && problem.neighbours.are_all
            && problem.replicas == problem.of_all
    }
}
