//! An upper bound on how many more replicas the nodes can take.
//!
//! Each hard rule divides the nodes into domains and limits the replicas in each. The rules tighten
//! one another until nothing changes: a domain holds no more than the domains of another rule that
//! it touches, and under spread no more than the emptiest domain plus the skew. The work depends on
//! the nodes, not on the number of replicas.

use super::division::Division;
use super::filter::Slot;
use super::problem::Problem;
use crate::kubernetes::names::{HOSTNAME, PER_POD_LABELS, TEMPLATE_HASHES};
use crate::kubernetes::{SpreadConstraint, TopologyRule};

pub const UNLIMITED: u64 = u64::MAX;

/// Leaving out further rules, or stopping early, only loosens the bound.
pub const MOST_RULES: usize = 6;
const MOST_ROUNDS: usize = 8;

pub struct Room<'a> {
    pub total: u64,
    /// What the nodes have room for, whatever the rules between them.
    pub on_nodes: u64,
    /// What the replicas' volumes leave of that.
    pub with_volumes: u64,
    /// Anti-affinity first, then spread. Anti-affinity on hostname is part of each node's room.
    pub divisions: Vec<Division<'a>>,
    /// False if some hard rule had to be left out.
    pub counts_every_rule: bool,
}

/// A rule that reads a per-pod label may count only some of the replicas.
pub fn limits_replicas(rule: &TopologyRule) -> bool {
    rule.is_hard() && rule.selects_self && !rule.reads_value_of(&PER_POD_LABELS)
}

impl<'a> Room<'a> {
    pub fn measure(problem: &Problem<'a>, slots: &[Slot<'a>]) -> Self {
        let (pod, neighbours) = (problem.pod, problem.neighbours);
        // A pool that may put its nodes in any domain can meet any rule on that key.
        let is_known = |rule: &TopologyRule| {
            let mut future = slots.iter().filter(|slot| slot.growth.is_some() && slot.obstacle.is_none());
            future.all(|slot| slot.node.labels.has(&rule.topology_key))
        };
        let (mut terms, mut counts_every_rule) = (Vec::<&TopologyRule>::new(), pod.affinity.required.is_empty());
        for rule in pod.anti_affinity.required.iter().map(|term| &term.rule).filter(|rule| rule.selects_self) {
            let has_key = rule.topology_key == HOSTNAME || terms.iter().any(|it| it.topology_key == rule.topology_key);
            match limits_replicas(rule) {
                true if has_key => {}
                true if terms.len() < MOST_RULES && is_known(rule) => terms.push(rule),
                _ => counts_every_rule = false,
            }
        }
        let of_terms = |slots: &[Slot<'a>]| terms.iter().map(|rule| Division::of_term(rule, slots)).collect();
        let mut divisions: Vec<Division<'a>> = of_terms(slots);
        for each in pod.spread.iter().filter(|it| it.rule.is_hard() && it.rule.selector.is_some()) {
            if divisions.len() < MOST_RULES && is_known(&each.rule) && sees_all_that_it_counts(each, problem) {
                divisions.push(Division::of_constraint(each, slots, neighbours, pod.namespace));
            } else {
                counts_every_rule = false;
            }
        }

        let on_nodes = on_nodes(slots, &divisions);
        let with_volumes = hold_to_volumes(problem, slots, &mut divisions, of_terms).min(on_nodes);
        tighten(&mut divisions);
        Self {
            total: divisions.iter().map(Division::total).fold(with_volumes, u64::min),
            on_nodes,
            with_volumes,
            counts_every_rule,
            divisions,
        }
    }
}

/// A pod that is not seen, or not yet bound, may fill the emptiest domain and so make room in the others.
fn sees_all_that_it_counts(constraint: &SpreadConstraint, problem: &Problem<'_>) -> bool {
    let (rule, neighbours) = (&constraint.rule, problem.neighbours);
    let is_only_its_own = rule.selects_self && rule.reads_value_of(&TEMPLATE_HASHES);
    (neighbours.are_all || is_only_its_own)
        && problem.replicas == problem.of_all
        && (problem.replicas == 1 || !rule.reads_value_of(&PER_POD_LABELS))
        && !neighbours.strangers.iter().any(|pod| pod.node_name().is_none() && rule.selects(pod.labels()))
}

/// The sorts of node that one pool may add share its limit.
fn on_nodes(slots: &[Slot<'_>], divisions: &[Division<'_>]) -> u64 {
    let each_takes_one = divisions.iter().any(|division| division.spread.is_none());
    let (mut existing, mut by_pool) = (0_u64, Vec::new());
    for slot in slots {
        match slot.growth {
            None => existing = existing.saturating_add(slot.room),
            Some((pool, spare)) => {
                by_pool.resize(by_pool.len().max(pool + 1), 0);
                let each = if each_takes_one { slot.room.min(1) } else { slot.room };
                by_pool[pool] = spare.saturating_mul(each).max(by_pool[pool]);
            }
        }
    }
    by_pool.into_iter().fold(existing, u64::saturating_add)
}

/// Holds each domain to the replicas that can reach it, and returns how many can be placed at all.
fn hold_to_volumes<'a>(
    problem: &Problem<'a>,
    slots: &[Slot<'a>],
    divisions: &mut [Division<'a>],
    of_terms: impl Fn(&[Slot<'a>]) -> Vec<Division<'a>>,
) -> u64 {
    if problem.pinned.is_empty() {
        return UNLIMITED;
    }
    let free = problem.unplaced().saturating_sub(problem.pinned.iter().map(|group| group.replicas).sum());
    let mut arrivals: Vec<_> = divisions.iter().map(|division| vec![free; division.domains.len()]).collect();
    let mut total = free;
    for group in problem.pinned {
        let reaches = |slot: &Slot<'_>| slot.room > 0 && (slot.growth.is_some() || group.reaches(slot.node));
        let (indexes, reached): (Vec<_>, Vec<_>) =
            slots.iter().copied().enumerate().filter(|it| reaches(&it.1)).unzip();
        let terms = of_terms(&reached);
        let placed = terms.iter().map(Division::total).fold(on_nodes(&reached, &terms), u64::min).min(group.replicas);
        total += placed;
        for (division, arrivals) in divisions.iter().zip(&mut arrivals) {
            let mut is_reached = vec![false; arrivals.len()];
            for domain in indexes.iter().filter_map(|&index| division.of_slot[index]) {
                arrivals[domain] += if std::mem::replace(&mut is_reached[domain], true) { 0 } else { placed };
            }
        }
    }
    for (division, arrivals) in divisions.iter_mut().zip(arrivals) {
        division.domains.iter_mut().zip(arrivals).for_each(|(domain, most)| domain.room = domain.room.min(most));
    }
    total
}

/// Which domains of two divisions share a node.
struct Crossing {
    outer: usize,
    inner: usize,
    /// For each outer domain, the inner ones.
    touching: Vec<Vec<usize>>,
}

fn tighten(divisions: &mut [Division<'_>]) {
    let mut crossings = Vec::new();
    for outer in 0..divisions.len() {
        for inner in (0..divisions.len()).filter(|&inner| inner != outer) {
            let crossing = Crossing::new(divisions, outer, inner);
            if let Some(level) = crossing.stalls_at(divisions) {
                divisions[inner].hold_skew(level);
            }
            crossings.push(crossing);
        }
    }

    let rooms = |divisions: &[Division<'_>]| {
        Vec::from_iter(divisions.iter().flat_map(|each| &each.domains).map(|domain| domain.room))
    };
    for _ in 0..MOST_ROUNDS {
        let before = rooms(divisions);
        for crossing in &crossings {
            for (outer, touching) in crossing.by_outer_domain() {
                let rooms = touching.iter().map(|&inner| divisions[crossing.inner].domains[inner].room);
                let most = rooms.fold(0, u64::saturating_add);
                let domain = &mut divisions[crossing.outer].domains[outer];
                domain.room = domain.room.min(most);
            }
        }
        divisions.iter_mut().for_each(|division| division.hold_skew(UNLIMITED));
        if rooms(divisions) == before {
            break;
        }
    }
}

impl Crossing {
    fn new(divisions: &[Division<'_>], outer: usize, inner: usize) -> Self {
        let mut touching = vec![Vec::new(); divisions[outer].domains.len()];
        let of_slots = divisions[outer].of_slot.iter().zip(&divisions[inner].of_slot);
        of_slots.filter_map(|(outer, inner)| outer.zip(*inner)).for_each(|(outer, inner)| touching[outer].push(inner));
        let mut last_touched_by = vec![None; divisions[inner].domains.len()];
        for (outer, inners) in touching.iter_mut().enumerate() {
            inners.retain(|&inner| last_touched_by[inner].replace(outer) != Some(outer));
        }
        Self { outer, inner, touching }
    }

    fn by_outer_domain(&self) -> impl Iterator<Item = (usize, &Vec<usize>)> {
        self.touching.iter().enumerate().filter(|(_, touching)| !touching.is_empty())
    }

    /// Spread over zones of unequal size and also over their nodes cannot go on for ever. This is
    /// the most that the emptiest node can reach.
    ///
    /// For every node to reach `n`, the zone with the `most` nodes must take `most * n` replicas
    /// while some node still has `n - 1`. Until then, the zone with the `fewest` holds at most
    /// `fewest * (n - 1 + node skew)`, and the two may differ only by the zone skew.
    fn stalls_at(&self, divisions: &[Division<'_>]) -> Option<u64> {
        let (outer, inner) = (&divisions[self.outer], &divisions[self.inner]);
        let (outer_skew, inner_skew) = (outer.max_skew()?, inner.max_skew()?);
        if ![outer, inner].iter().all(|division| division.rule.selects_self && division.starts_empty()) {
            return None;
        }
        let mut outer_domains_touched = vec![0_u32; inner.domains.len()];
        self.touching.iter().flatten().for_each(|&inner| outer_domains_touched[inner] += 1);
        let wholly_inside = |touching: &[usize]| touching.iter().filter(|&&it| outer_domains_touched[it] == 1).count();
        let most = self.by_outer_domain().map(|(_, touching)| wholly_inside(touching)).max()? as u64;
        let fewest = self.by_outer_domain().map(|(_, touching)| touching.len()).min()? as u64;
        (fewest * (inner_skew - 1) + outer_skew).checked_div(most.saturating_sub(fewest))
    }
}
