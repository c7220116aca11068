//! `keepSpread`: ranks a ReplicaSet's pods within their zones, as each is bound to its node.
//!
//! A ReplicaSet removes the pods with the lowest deletion cost first. The cost falls with the rank, so a
//! scale-down takes the highest rank from every zone, and the zones stay even.

use std::collections::{BTreeMap, BTreeSet};

use super::high_availability;
use crate::edit::{Change, Edit};
use crate::kubernetes::names::DELETION_COST;
use crate::kubernetes::{Labels, Pod};
use crate::settings::{EffectiveSettings, Source};

/// A stored format: `RANK in DOMAIN`. It spares each later sibling reading this pod's Node.
pub const RANK: &str = "pod-placement/rank";

/// Each rank has this many costs, one for each turn and one to spare.
const COSTS_PER_RANK: usize = 10;
/// Keeps costs within a million of zero.
const HIGHEST_RANK: usize = 100_000;
/// What most regions have. Only a guess for the first pods of a burst, before any zone has two.
const USUAL_ZONES: usize = 3;

/// A zone or, for a node that has none, the node.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Domain {
    Zone(String),
    Node(String),
}

/// A pod of the same ReplicaSet that has its node.
pub struct Sibling {
    pub domain: Domain,
    pub node: String,
    /// None if it is older than the policy, or has a cost of its own.
    pub rank: Option<usize>,
}

/// The live pods of the same ReplicaSet.
#[derive(Default)]
pub struct Siblings {
    pub bound: Vec<Sibling>,
    /// Those whose domain is not known: ahead of this pod in a burst, so that their binding is not yet seen.
    pub unseen: usize,
}

impl Sibling {
    /// From what [`edits`] wrote.
    pub fn ranked(node: &str, annotations: &Labels<'_>) -> Option<Self> {
        let (rank, place) = annotations.get(RANK)?.split_once(" in ")?;
        let domain = match place.split_once(' ')? {
            ("zone", name) => Domain::Zone(name.to_owned()),
            ("node", name) => Domain::Node(name.to_owned()),
            _ => return None,
        };
        Some(Self { domain, node: node.to_owned(), rank: Some(rank.parse().ok()?) })
    }
}

impl Siblings {
    /// None for one whose domain is not known.
    pub fn add(&mut self, sibling: Option<Sibling>) {
        self.unseen += usize::from(sibling.is_none());
        self.bound.extend(sibling);
    }

    /// Whether the domain has lost a pod from below its highest rank.
    pub fn leave_a_gap_in(&self, domain: &Domain) -> bool {
        let neighbours = self.within(domain);
        neighbours.iter().any(|each| each.rank >= Some(neighbours.len()))
    }

    fn within(&self, domain: &Domain) -> Vec<&Sibling> {
        self.bound.iter().filter(|each| each.domain == *domain).collect()
    }
}

/// A pod's place in the order in which a ReplicaSet keeps its pods.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    rank: usize,
    /// How many pods had that rank first. It keeps a burst in the scheduler's order, which is even at any length,
    /// however many zones there turn out to be.
    turn: usize,
}

/// The setting that turns it on for this pod.
pub fn source<'s>(pod: &Pod<'_>, settings: &EffectiveSettings<'s>) -> Option<Source<'s>> {
    match settings.keep_spread {
        _ if !settings.mutate => None,
        Some(chosen) => chosen.value.then_some(chosen.source),
        None => settings
            .high_availability
            .filter(|_| high_availability::wants_even_zones(pod, settings))
            .map(|it| it.source),
    }
}

/// Takes the lowest rank that is free in the domain and fair to its nodes, after the siblings that show none have
/// taken theirs.
pub fn standing(domain: &Domain, node: &str, siblings: &Siblings) -> Standing {
    let mut counts: BTreeMap<&Domain, usize> = [(domain, 0)].into();
    for sibling in &siblings.bound {
        *counts.entry(&sibling.domain).or_default() += 1;
    }
    let empty_domains = match domain {
        _ if counts.values().any(|&count| count > 1) => 0,
        Domain::Zone(_) => USUAL_ZONES.saturating_sub(counts.len()),
        Domain::Node(_) => siblings.unseen,
    };
    let (level, left_over) =
        deal(siblings.unseen, |level| empty_domains + counts.values().filter(|&&count| count <= level).count());

    let neighbours = siblings.within(domain);
    let taken: BTreeSet<_> = neighbours.iter().filter_map(|each| each.rank).collect();
    let (without_rank, lowest) = (counts[domain].max(level) - taken.len(), lowest_fair_rank(node, neighbours));
    let mut free = (0..HIGHEST_RANK).filter(|rank| !taken.contains(rank)).skip(without_rank);
    let rank = free.find(|&rank| rank >= lowest).unwrap_or(HIGHEST_RANK);
    let seen_first = counts.values().filter(|&&count| count > rank).count();
    Standing { rank, turn: seen_first + if rank == level { left_over } else { 0 } }
}

/// A cost overrides the ReplicaSet's own care for nodes, so the ranks must take it over: a zone's ranks go round its
/// nodes, and a node gets no further pod in a round that another node has yet to end. That can leave a gap open.
fn lowest_fair_rank(node: &str, mut neighbours: Vec<&Sibling>) -> usize {
    neighbours.sort_unstable_by_key(|each| each.rank);
    let (mut on_node, mut last_of_round) = (BTreeMap::new(), Vec::new());
    for neighbour in neighbours {
        let round: &mut usize = on_node.entry(&*neighbour.node).or_default();
        match last_of_round.get_mut(*round) {
            Some(last) => *last = neighbour,
            None => last_of_round.push(neighbour),
        }
        *round += 1;
    }
    let rounds_joined = &last_of_round[..on_node.get(node).copied().unwrap_or(0)];
    rounds_joined.iter().filter(|last| last.node != node).filter_map(|last| last.rank).max().unwrap_or(0)
}

/// Deals pods to the emptiest domains, as the scheduler does. Gives the number that every domain then has, and
/// the pods left over. `room_at` counts the domains that have no more than so many.
fn deal(mut pods: usize, room_at: impl Fn(usize) -> usize) -> (usize, usize) {
    let mut level = 0;
    while let Some(left) = pods.checked_sub(room_at(level)) {
        (level, pods) = (level + 1, left);
    }
    (level, pods)
}

impl Standing {
    /// A pod with no cost counts as 0. So each domain keeps one ranked pod longest, and then the unranked ones.
    fn cost(self) -> isize {
        let (highest, last_turn) = (COSTS_PER_RANK - 1, COSTS_PER_RANK - 2);
        highest.cast_signed() - (COSTS_PER_RANK * self.rank + self.turn.min(last_turn)).cast_signed()
    }
}

pub fn edits(domain: &Domain, standing: Standing, source: Source<'_>) -> Vec<Edit> {
    let place = match domain {
        Domain::Zone(name) => format!("{} in zone {name}", standing.rank),
        Domain::Node(name) => format!("{} in node {name}", standing.rank),
    };
    let annotate = |(key, value)| Change::Annotate { key, value: Some(value) }.because_of(source);
    [(DELETION_COST, standing.cost().to_string()), (RANK, place)].map(annotate).into()
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;

    use super::*;
    use rstest::rstest;

    /// `a0 a1x b-` is two ranked pods in domain a, and an unranked one in b. The second is on node x, as the new
    /// pod is. A pod with no such letter has a node to itself.
    fn rank_in_a(kind: fn(String) -> Domain, bound: &str, unseen: usize) -> usize {
        let bound = bound.split_whitespace().map(|text| Sibling {
            domain: kind(text[..1].to_owned()),
            node: if text.len() > 2 { &text[2..] } else { text }.into(),
            rank: text[1..2].parse().ok(),
        });
        standing(&kind("a".into()), "x", &Siblings { bound: bound.collect(), unseen }).rank
    }

    #[rstest]
    #[case::the_first("", 0, 0)]
    #[case::the_first_in_its_zone("b0 b1 c0", 0, 0)]
    #[case::the_next("a0 b0 c0", 0, 1)]
    #[case::a_gap("a0 a2 b0 b1 b2", 0, 1)]
    #[case::above_older_pods("a- a- b-", 0, 2)]
    #[case::above_a_repeated_rank("a0 a0 b0", 0, 2)]
    #[case::third_of_a_burst("", 2, 0)]
    #[case::fourth_of_a_burst("", 3, 1)]
    #[case::deep_in_a_burst("a0 b0 c0", 7, 3)]
    #[case::in_two_zones("a0 a1 b0 b1", 2, 3)]
    #[case::overtaken("a0 a2 b0 c0", 1, 1)]
    #[case::a_gap_while_an_emptier_zone_fills("a1 a2 b0 c0 c1 c2", 1, 0)]
    #[case::a_gap_that_an_unseen_pod_fills("a2 b0 b1 b2 c0 c1 c2", 1, 1)]
    #[case::not_a_gap_that_would_put_its_node_first_and_second("a1x a2", 0, 3)]
    #[case::nor_first_and_third_of_four("a1 a2x a3", 0, 4)]
    #[case::a_gap_beside_the_last_node("a1 a2x", 0, 0)]
    #[case::a_gap_on_the_only_node("a1x a2x", 0, 0)]
    #[case::a_gap_that_another_left("a1y a2x a3y", 0, 0)]
    #[case::a_gap_in_a_later_round("a0x a1y a3y", 0, 2)]
    #[case::not_a_gap_in_an_earlier_round("a1x a2y a3y a4x", 0, 5)]
    #[case::not_a_gap_beside_an_older_pod("a-x a2", 0, 3)]
    fn ranks_a_pod_in_zone_a(#[case] bound: &str, #[case] unseen: usize, #[case] expected: usize) {
        assert_eq!(rank_in_a(Domain::Zone, bound, unseen), expected);
    }

    #[rstest]
    #[case::while_nodes_may_be_empty("b0 c0", 20, 0)]
    #[case::beside_a_sibling("a0 b0", 20, 1)]
    #[case::once_every_node_is_in_use("a0 b0 b1", 3, 3)]
    fn ranks_a_pod_on_node_a(#[case] bound: &str, #[case] unseen: usize, #[case] expected: usize) {
        assert_eq!(rank_in_a(Domain::Node, bound, unseen), expected);
    }

    /// The scheduler deals 30 pods to the zones in turn, and each misses the last `lag` bindings.
    #[rstest]
    fn a_burst_is_even_at_every_smaller_size(#[values(2, 3, 4, 6)] zones: usize, #[values(0, 1, 2, 30)] lag: usize) {
        let zone = |pod: usize| Domain::Zone((pod % zones).to_string());
        let mut standings: Vec<Standing> = Vec::new();
        for pod in 0..30_usize {
            let seen = pod.saturating_sub(lag);
            let sibling = |each| Sibling { domain: zone(each), node: "only".into(), rank: Some(standings[each].rank) };
            let bound = (0..seen).map(sibling).collect();
            standings.push(standing(&zone(pod), "only", &Siblings { bound, unseen: pod - seen }));
        }
        let mut kept_first: Vec<_> = (0..standings.len()).collect();
        kept_first.sort_by_key(|&pod| Reverse((standings[pod].cost(), pod)));
        let mut counts = vec![0; zones];
        for pod in kept_first {
            counts[pod % zones] += 1;
            assert!(counts.iter().all(|count| counts[pod % zones] <= count + 1), "{counts:?} from {standings:?}");
        }
    }

    #[rstest]
    #[case::the_very_first(0, 0, 9)]
    #[case::above_a_pod_with_no_cost(0, 500, 1)]
    #[case::below_a_pod_with_no_cost(1, 0, -1)]
    #[case::within_a_million_of_zero(HIGHEST_RANK, 500, -999_999)]
    fn costs(#[case] rank: usize, #[case] turn: usize, #[case] expected: isize) {
        assert_eq!(Standing { rank, turn }.cost(), expected);
    }

    #[rstest]
    #[case::a_zone("2 in zone eu-west-1a", Some((Domain::Zone("eu-west-1a".into()), 2)))]
    #[case::a_node("0 in node n1", Some((Domain::Node("n1".into()), 0)))]
    #[case::another_place("2 in rack r1", None)]
    #[case::a_negative_rank("-1 in zone a", None)]
    fn reads_the_stored_form(#[case] stored: &str, #[case] expected: Option<(Domain, usize)>) {
        let mut annotations = Labels::default();
        annotations.insert("pod-placement/rank", stored);
        assert_eq!(Sibling::ranked("n1", &annotations).and_then(|it| Some((it.domain, it.rank?))), expected);
    }
}
