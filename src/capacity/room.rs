//! An upper bound on how many replicas the eligible nodes can take.
//!
//! Each hard rule divides the nodes into domains and limits the replicas in each. The rules tighten
//! one another until nothing changes: a domain holds no more than the domains of another rule that
//! it touches, and under spread no more than the emptiest domain plus the skew. The work depends on
//! the nodes, not on the number of replicas.

use std::collections::BTreeMap;

use super::census::Census;
use crate::kubernetes::names::PER_POD_LABELS;
use crate::kubernetes::{Pod, PodRule, SpreadConstraint};

pub const UNLIMITED: u64 = u64::MAX;

/// Leaving out further rules, or stopping early, only loosens the bound.
const MOST_RULES: usize = 6;
const MOST_ROUNDS: usize = 8;

pub struct Room<'a> {
    pub total: u64,
    /// Anti-affinity first, then spread.
    pub divisions: Vec<Division<'a>>,
}

/// The domains of one rule.
pub struct Division<'a> {
    pub rule: &'a PodRule,
    /// None for anti-affinity.
    pub spread: Option<&'a SpreadConstraint>,
    pub domains: Vec<Domain<'a>>,
    /// Whether the skew, rather than the other rules alone, limits some domain.
    pub skew_binds: bool,
    /// The domain of each eligible node.
    of_node: Vec<usize>,
}

pub struct Domain<'a> {
    /// None for a node without the key, which anti-affinity does not limit.
    pub name: Option<&'a str>,
    pub eligible_nodes: u64,
    pub room: u64,
}

impl<'a> Room<'a> {
    pub fn measure(pod: &'a Pod<'a>, census: &Census<'a>) -> Self {
        let terms = pod.anti_affinity.iter().map(|term| (&term.rule, None));
        let constraints = pod.spread.iter().map(|constraint| (&constraint.rule, Some(constraint)));
        let mut divisions: Vec<Division<'a>> = Vec::new();
        for (rule, spread) in terms.chain(constraints).filter(|(rule, _)| limits_replicas(rule)) {
            let same = |other: &Division<'_>| {
                other.rule.topology_key == rule.topology_key && other.spread.is_some() == spread.is_some()
            };
            if divisions.len() < MOST_RULES && !divisions.iter().any(same) {
                divisions.push(Division::new(rule, spread, census));
            }
        }
        tighten(&mut divisions);
        let unruled = if census.eligible.is_empty() { 0 } else { UNLIMITED };
        Self { total: divisions.iter().map(Division::total).fold(unruled, u64::min), divisions }
    }
}

/// A rule that reads a per-pod label may count only some of the replicas.
pub fn limits_replicas(rule: &PodRule) -> bool {
    rule.hard && rule.works && !rule.reads_value_of(&PER_POD_LABELS)
}

impl<'a> Division<'a> {
    fn new(rule: &'a PodRule, spread: Option<&'a SpreadConstraint>, census: &Census<'a>) -> Self {
        let mut domains = Vec::new();
        let mut by_name = BTreeMap::new();
        let mut domain_of = |name: Option<&'a str>| {
            let index = name.map_or(domains.len(), |name| *by_name.entry(name).or_insert(domains.len()));
            if index == domains.len() {
                domains.push(Domain { name, eligible_nodes: 0, room: 0 });
            }
            index
        };
        let of_node: Vec<_> =
            census.eligible.iter().map(|node| domain_of(node.labels().get(&rule.topology_key))).collect();
        for node in spread.iter().flat_map(|constraint| census.idle_under(constraint)) {
            domain_of(node.labels().get(&rule.topology_key));
        }
        for &index in &of_node {
            let domain = &mut domains[index];
            domain.eligible_nodes += 1;
            domain.room = if spread.is_none() && domain.name.is_some() { 1 } else { UNLIMITED };
        }
        Self { rule, spread, domains, skew_binds: false, of_node }
    }

    pub fn total(&self) -> u64 {
        self.domains.iter().map(|domain| domain.room).fold(0, u64::saturating_add)
    }

    /// The replicas that anti-affinity alone would allow.
    pub fn one_each(&self) -> Option<u64> {
        let limits_every_node = self.spread.is_none() && self.domains.iter().all(|domain| domain.name.is_some());
        limits_every_node.then_some(self.domains.len() as u64)
    }

    pub fn max_skew(&self) -> Option<u64> {
        self.spread.map(|constraint| constraint.max_skew.max(1).unsigned_abs().into())
    }

    /// How many more domains `minDomains` asks for.
    pub fn missing_domains(&self) -> u64 {
        let wanted = self.spread.map_or(0, |constraint| constraint.min_domains.max(0).unsigned_abs());
        u64::from(wanted).saturating_sub(self.domains.len() as u64)
    }

    /// Holds each domain to the skew above the emptiest one, which gets at most `lowest` replicas.
    fn hold_skew(&mut self, lowest: u64) {
        let Some(skew) = self.max_skew() else { return };
        let start = if self.missing_domains() > 0 { 0 } else { lowest };
        let ceiling = self.domains.iter().map(|domain| domain.room).fold(start, u64::min).saturating_add(skew);
        for domain in &mut self.domains {
            self.skew_binds |= domain.room > ceiling;
            domain.room = domain.room.min(ceiling);
        }
    }
}

/// Which domains of two divisions share a node.
struct Crossing {
    outer: usize,
    inner: usize,
    pairs: Vec<(usize, usize)>,
}

fn tighten(divisions: &mut [Division<'_>]) {
    let mut crossings = Vec::new();
    for outer in 0..divisions.len() {
        for inner in (0..divisions.len()).filter(|&inner| inner != outer) {
            let mut pairs: Vec<_> =
                divisions[outer].of_node.iter().copied().zip(divisions[inner].of_node.iter().copied()).collect();
            pairs.sort_unstable();
            pairs.dedup();
            let crossing = Crossing { outer, inner, pairs };
            if let Some(level) = crossing.stalls_at(divisions) {
                divisions[inner].hold_skew(level);
            }
            crossings.push(crossing);
        }
    }

    let totals = |divisions: &[Division<'_>]| {
        Vec::from_iter(divisions.iter().flat_map(|each| &each.domains).map(|domain| domain.room))
    };
    for _ in 0..MOST_ROUNDS {
        let before = totals(divisions);
        for crossing in &crossings {
            for touching in crossing.by_outer_domain() {
                let rooms = touching.iter().map(|&(_, inner)| divisions[crossing.inner].domains[inner].room);
                let most = rooms.fold(0, u64::saturating_add);
                let domain = &mut divisions[crossing.outer].domains[touching[0].0];
                domain.room = domain.room.min(most);
            }
        }
        divisions.iter_mut().for_each(|division| division.hold_skew(UNLIMITED));
        if totals(divisions) == before {
            break;
        }
    }
}

impl Crossing {
    fn by_outer_domain(&self) -> impl Iterator<Item = &[(usize, usize)]> {
        self.pairs.chunk_by(|left, right| left.0 == right.0)
    }

    /// Spread over zones of unequal size and also over their nodes cannot go on for ever. This is
    /// the most that the emptiest node can reach.
    ///
    /// For every node to reach `n`, the zone with the `most` nodes must take `most * n` replicas
    /// while some node still has `n - 1`. Until then, the zone with the `fewest` holds at most
    /// `fewest * (n - 1 + node skew)`, and the two may differ only by the zone skew.
    fn stalls_at(&self, divisions: &[Division<'_>]) -> Option<u64> {
        let (outer_skew, inner_skew) = (divisions[self.outer].max_skew()?, divisions[self.inner].max_skew()?);
        let mut outer_domains_touched = vec![0_u32; divisions[self.inner].domains.len()];
        for &(_, inner) in &self.pairs {
            outer_domains_touched[inner] += 1;
        }
        let wholly_inside =
            |touching: &[(usize, usize)]| touching.iter().filter(|pair| outer_domains_touched[pair.1] == 1).count();
        let most = self.by_outer_domain().map(wholly_inside).max()? as u64;
        let fewest = self.by_outer_domain().map(<[_]>::len).min()? as u64;
        (fewest * (inner_skew - 1) + outer_skew).checked_div(most.saturating_sub(fewest))
    }
}
