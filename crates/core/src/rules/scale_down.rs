//! `keepSpread`: ranks a ReplicaSet's pods within their zones, as each is bound to its node.
//!
//! A ReplicaSet removes the pods with the lowest deletion cost first. The cost falls with the rank, so a
//! scale-down takes the highest rank from every zone, and the zones stay even.

use std::collections::{BTreeMap, BTreeSet};

use super::high_availability::{self, Reach};
use crate::edit::{Change, Edit};
use crate::kubernetes::names::DELETION_COST;
use crate::kubernetes::{Labels, Pod};
use crate::settings::{EffectiveSettings, Source};

/// A stored format: `RANK in DOMAIN`. It spares each later sibling reading this pod's Node.
pub const RANK: &str = "pod-placement/rank";

const HIGHEST_RANK: u32 = 500_000;
/// What most regions have. Only a guess for the first pods of a burst, before any zone has two.
const USUAL_ZONES: usize = 3;

/// A zone or, for a node that has none, the node.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Domain {
    Zone(String),
    Node(String),
}

/// The live pods of the same ReplicaSet.
#[derive(Default)]
pub struct Siblings {
    /// Those that are bound. One that is older than the policy, or has a cost of its own, has no rank.
    pub bound: Vec<(Domain, Option<u32>)>,
    /// Those whose domain is not known: ahead of this pod in a burst, so that their binding is not yet seen.
    pub unseen: usize,
}

/// The setting that turns it on for this pod.
pub fn source<'s>(pod: &Pod<'_>, settings: &EffectiveSettings<'s>) -> Option<Source<'s>> {
    match settings.keep_spread {
        _ if !settings.mutate => None,
        Some(chosen) => chosen.value.then_some(chosen.source),
        // Even zones are no good to a pod that would rather be somewhere else.
        None => settings
            .high_availability
            .filter(|_| high_availability::reach(pod, settings) == Reach::ZonesAndNodes)
            .map(|it| it.source),
    }
}

/// The lowest rank that is free in the domain, after the unseen siblings have taken theirs.
pub fn rank(domain: &Domain, siblings: &Siblings) -> u32 {
    let mut taken: BTreeMap<&Domain, BTreeSet<u32>> = [(domain, BTreeSet::new())].into();
    for (domain, rank) in &siblings.bound {
        taken.entry(domain).or_default().extend(rank);
    }
    // Unranked pods and repeated ranks fill each domain from the bottom.
    let mut counts: BTreeMap<&Domain, usize> = BTreeMap::new();
    siblings.bound.iter().for_each(|(domain, _)| *counts.entry(domain).or_default() += 1);
    for (domain, ranks) in &mut taken {
        let missing = counts.get(domain).map_or(0, |count| count - ranks.len());
        let filled: Vec<_> = free(ranks, 0).take(missing).collect();
        ranks.extend(filled);
    }

    // The scheduler deals pods to the emptiest domains, so the unseen ones fill the ranks level by level.
    let unused_domains = match domain {
        _ if counts.values().any(|&count| count > 1) => 0,
        Domain::Zone(_) => USUAL_ZONES.saturating_sub(taken.len()),
        Domain::Node(_) => siblings.unseen,
    };
    let (mut level, mut ahead) = (0, siblings.unseen);
    while ahead > 0 {
        let places = unused_domains + taken.values().filter(|ranks| !ranks.contains(&level)).count();
        let Some(left) = ahead.checked_sub(places) else { break };
        (level, ahead) = (level + 1, left);
    }
    free(&taken[domain], level).next().unwrap_or(HIGHEST_RANK).min(HIGHEST_RANK)
}

fn free(taken: &BTreeSet<u32>, from: u32) -> impl Iterator<Item = u32> {
    (from..u32::MAX).filter(|rank| !taken.contains(rank))
}

/// A pod with no cost counts as 0. So each domain keeps one ranked pod longest, and then the unranked ones.
fn cost(rank: u32) -> i64 {
    1 - 2 * i64::from(rank)
}

pub fn edits(domain: &Domain, rank: u32, source: Source<'_>) -> Vec<Edit> {
    let place = match domain {
        Domain::Zone(name) => format!("{rank} in zone {name}"),
        Domain::Node(name) => format!("{rank} in node {name}"),
    };
    let annotate = |(key, value)| Change::Annotate { key, value: Some(value) }.because_of(source);
    [(DELETION_COST, cost(rank).to_string()), (RANK, place)].map(annotate).into()
}

/// What [`edits`] wrote.
pub fn read_rank(annotations: &Labels<'_>) -> Option<(Domain, u32)> {
    let (rank, place) = annotations.get(RANK)?.split_once(" in ")?;
    let domain = match place.split_once(' ')? {
        ("zone", name) => Domain::Zone(name.to_owned()),
        ("node", name) => Domain::Node(name.to_owned()),
        _ => return None,
    };
    Some((domain, rank.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    /// `a0 a1 b-` is two ranked pods in zone a, and an unranked one in b.
    fn siblings(bound: &str, unseen: usize) -> Siblings {
        let pod = |text: &str| (Domain::Zone(text[..1].to_owned()), text[1..].parse().ok());
        Siblings { bound: bound.split_whitespace().map(pod).collect(), unseen }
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
    fn ranks_a_pod_in_zone_a(#[case] bound: &str, #[case] unseen: usize, #[case] expected: u32) {
        assert_eq!(rank(&Domain::Zone("a".into()), &siblings(bound, unseen)), expected);
    }

    #[test]
    fn costs_stay_within_a_million_of_zero() {
        assert_eq!([0, 1, HIGHEST_RANK].map(cost), [1, -1, -999_999]);
    }

    #[test]
    fn reads_the_stored_form() {
        let mut annotations = Labels::default();
        annotations.insert("pod-placement/rank", "2 in zone eu-west-1a");
        assert_eq!(read_rank(&annotations), Some((Domain::Zone("eu-west-1a".into()), 2)));
    }
}
