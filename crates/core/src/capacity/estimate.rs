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
        let mut counted = generous.room.divisions.iter().filter_map(|division| division.spread);
        if generous.shortfall() > 0 && counted.any(|constraint| constraint.honors_taints) {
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
        let mut sorts = Vec::new();
        for (index, pool) in self.pools.iter().enumerate().filter(|(_, pool)| pool.spare > 0) {
            sorts.extend(pool.sorts(self.pod, self.most_sorts()).into_iter().map(|node| (index, node)));
        }
        sorts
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
}
