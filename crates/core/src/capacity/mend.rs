//! Finds a change that ends a shortage, by making it and measuring again.

use std::cell::Cell;
use std::cmp::Reverse;

use serde::Serialize;

use super::estimate::Estimate;
use super::filter::{Limit, Slot};
use super::problem::Problem;
use super::room::Room;
use super::work::allowance;
use crate::kubernetes::names::HOSTNAME;
use crate::kubernetes::{Node, SpreadConstraint};

/// Nobody adds more by hand.
const MOST_NEW_NODES: u64 = 256;
/// Each try is a pass over all the nodes.
const MOST_POOLS_TRIED: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", tag = "change")]
pub enum Mend {
    /// Each of these three is a change to the hard constraint on that key.
    HonorTaints {
        topology_key: String,
    },
    HonorNodeAffinity {
        topology_key: String,
    },
    DropMinDomains {
        topology_key: String,
    },
    RaiseMaxNodes {
        pool: String,
        to: u64,
    },
    /// The key is that of the rule that says where they must go.
    AddNodes {
        nodes: Vec<NewNode>,
        topology_key: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NewNode {
    /// The node whose size, taints and other labels it has.
    pub like: String,
    /// Its value of the topology key. None for a value that no node has yet, or where there is no key.
    pub domain: Option<String>,
}

pub fn find(estimate: &Estimate<'_>) -> Option<Mend> {
    let problem = estimate.problem;
    let trials = &Trials { left: Cell::new(allowance(problem.replicas, problem.of_all) / problem.measuring().max(1)) };
    change_a_constraint(estimate, trials)
        .or_else(|| raise_max_nodes(estimate, trials))
        .or_else(|| add_nodes(estimate, trials))
}

impl Mend {
    /// Whether the scheduler then reaches the bound in whatever order it goes. With several rules, or with
    /// replicas that differ, an early choice can strand a later replica.
    pub(super) fn is_enough(&self, estimate: &Estimate<'_>) -> bool {
        let (problem, neighbours) = (estimate.problem, estimate.problem.neighbours);
        // Even a node that takes no replica can be a new, empty domain.
        let grows = matches!(self, Self::RaiseMaxNodes { .. }) || problem.pools.iter().any(|pool| pool.spare > 0);
        let changes_template = !matches!(self, Self::RaiseMaxNodes { .. } | Self::AddNodes { .. });
        // Nodes are never empty, and what their other pods request is not seen.
        let is_tight =
            |slot: &Slot<'_>| matches!(slot.limit, Some(Limit::Resource(_))) && slot.room < problem.unplaced();
        let sees_every_pod = neighbours.are_all && neighbours.strangers.iter().all(|pod| pod.node_name().is_some());
        estimate.room.counts_every_rule
            && estimate.room.divisions.len() + usize::from(grows) <= 1
            && !(grows && estimate.filter.crowd.reaches_new_nodes())
            && !estimate.slots.iter().any(is_tight)
            && (neighbours.placed.is_empty() || !changes_template)
            && neighbours.leaving.is_empty()
            && sees_every_pod
            && problem.pinned.is_empty()
            && problem.replicas == problem.of_all
    }
}

/// Measures as often as the allowance lasts.
struct Trials {
    left: Cell<usize>,
}

impl Trials {
    fn fits<'a>(&self, problem: &Problem<'a>, slots: &[Slot<'a>]) -> bool {
        self.left.replace(self.left.get().saturating_sub(1)) > 0
            && Room::measure(problem, slots).total >= problem.unplaced()
    }
}

fn change_a_constraint(estimate: &Estimate<'_>, trials: &Trials) -> Option<Mend> {
    type Change = (fn(&mut SpreadConstraint), fn(String) -> Mend);
    let changes: [Change; 3] = [
        (|it| it.honors_taints = true, |topology_key| Mend::HonorTaints { topology_key }),
        (|it| it.honors_node_affinity = true, |topology_key| Mend::HonorNodeAffinity { topology_key }),
        (|it| it.min_domains = 1, |topology_key| Mend::DropMinDomains { topology_key }),
    ];
    let binding = estimate.room.divisions.iter().filter(|division| division.skew_binds).filter_map(|it| it.spread);
    binding.flat_map(|constraint| changes.map(|change| (constraint, change))).find_map(
        |(constraint, (change, mend))| {
            let mut pod = estimate.problem.pod.clone();
            let index = estimate.problem.pod.spread.iter().position(|each| std::ptr::eq(each, constraint))?;
            let changed = &mut pod.spread[index];
            change(changed);
            (changed != constraint && trials.fits(&Problem { pod: &pod, ..*estimate.problem }, &estimate.slots))
                .then(|| mend(constraint.rule.topology_key.clone()))
        },
    )
}

fn raise_max_nodes(estimate: &Estimate<'_>, trials: &Trials) -> Option<Mend> {
    let problem = estimate.problem;
    let limited = problem.pools.iter().enumerate().filter(|(_, pool)| pool.max_nodes.is_some());
    let suited = limited.filter(|(_, pool)| pool.suits(problem.pod));
    suited.take(MOST_POOLS_TRIED).find_map(|(index, pool)| {
        let sorts = pool.sorts(problem.pod, problem.most_sorts());
        let more = fewest(problem.unplaced().min(MOST_NEW_NODES), |more| {
            let others = estimate.slots.iter().filter(|slot| slot.growth.is_none_or(|(of, _)| of != index)).copied();
            let grown = sorts.iter().map(|node| estimate.filter.future_slot(node, (index, pool.spare + more)));
            trials.fits(problem, &others.chain(grown).collect::<Vec<_>>())
        })?;
        Some(Mend::RaiseMaxNodes { pool: pool.name.to_owned(), to: pool.nodes_at_most() + more })
    })
}

fn add_nodes(estimate: &Estimate<'_>, trials: &Trials) -> Option<Mend> {
    let (key, plan) = plan_nodes(estimate)?;
    let nodes: Vec<_> = plan
        .iter()
        .enumerate()
        .map(|(index, (like, domain))| build(like, key.map(|key| (key, *domain)), index))
        .collect();
    let added: Vec<_> = nodes.iter().map(|node| estimate.filter.slot(node)).collect();
    let count = fewest(added.len() as u64, |count| {
        trials.fits(estimate.problem, &[&estimate.slots, &added[..count as usize]].concat())
    })?;
    let new_node = |(like, domain): &(&Node<'_>, Option<&str>)| NewNode {
        like: like.name.to_string(),
        domain: domain.map(str::to_owned),
    };
    Some(Mend::AddNodes {
        nodes: plan[..count as usize].iter().map(new_node).collect(),
        topology_key: key.map(str::to_owned),
    })
}

type Plan<'a> = Vec<(&'a Node<'a>, Option<&'a str>)>;

/// Nodes in the order in which they would help most, each as the node that it is like, and its domain.
fn plan_nodes<'a>(estimate: &'a Estimate<'a>) -> Option<(Option<&'a str>, Plan<'a>)> {
    let admits = |slot: &Slot<'_>| slot.obstacle.is_none() && slot.growth.is_none();
    let roomiest = estimate.slots.iter().filter(|it| admits(it)).min_by_key(|slot| Reverse(slot.room))?;
    let length = (2 * estimate.shortfall().min(MOST_NEW_NODES) + 8).min(MOST_NEW_NODES) as usize;
    let Some(division) = estimate.room.divisions.iter().find(|division| division.rule.topology_key != HOSTNAME) else {
        return Some((None, vec![(roomiest.node, None); length]));
    };
    let key = &*division.rule.topology_key;
    if division.spread.is_none() {
        return Some((Some(key), vec![(roomiest.node, None); length]));
    }

    // Each domain that exists, as what it can hold, its name and its roomiest node.
    let mut models = vec![None::<&Slot<'_>>; division.domains.len()];
    for (slot, index) in estimate.slots.iter().zip(&division.of_slot).filter(|(slot, _)| admits(slot)) {
        let Some(model) = index.map(|index| &mut models[index]) else { continue };
        *model = model.filter(|model| model.room >= slot.room).or(Some(slot));
    }
    let existing = division.domains.iter().zip(models).filter(|(domain, _)| domain.exists);
    let mut levels: Vec<_> = existing
        .map(|(domain, model)| {
            (domain.present.saturating_add(domain.node_room), domain.name, model.unwrap_or(roomiest))
        })
        .collect();
    let mut plan = vec![(roomiest.node, None); (division.missing_domains() as usize).min(length)];
    while plan.len() < length {
        let (level, domain, model) = levels.iter_mut().min_by_key(|(level, ..)| *level)?;
        plan.push((model.node, *domain));
        *level = level.saturating_add(model.room.max(1));
    }
    Some((Some(key), plan))
}

fn build<'a>(like: &Node<'a>, place: Option<(&'a str, Option<&'a str>)>, index: usize) -> Node<'a> {
    let (mut node, name) = (like.clone(), format!("new node {index}"));
    node.labels.insert(HOSTNAME, name.clone());
    if let Some((key, domain)) = place {
        node.labels.insert(key, domain.unwrap_or(&name).to_owned());
    }
    Node { name: name.into(), ..node }
}

/// The lowest count up to `most` that is enough.
fn fewest(most: u64, is_enough: impl Fn(u64) -> bool) -> Option<u64> {
    let (mut too_few, mut enough) = (0, is_enough(most).then_some(most)?);
    while enough - too_few > 1 {
        let middle = too_few.midpoint(enough);
        if is_enough(middle) { enough = middle } else { too_few = middle }
    }
    Some(enough)
}
