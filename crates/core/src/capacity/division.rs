//! The domains into which one hard rule divides the nodes, and the room in each.

use super::crowd::{ByName, count};
use super::filter::Slot;
use super::problem::Neighbours;
use super::room::UNLIMITED;
use crate::kubernetes::names::HOSTNAME;
use crate::kubernetes::{RunningPod, SpreadConstraint, TopologyRule};

pub struct Division<'a> {
    pub rule: &'a TopologyRule,
    /// None for anti-affinity.
    pub spread: Option<&'a SpreadConstraint>,
    pub domains: Vec<Domain<'a>>,
    /// Whether the skew, rather than the other rules alone, limits some domain.
    pub skew_binds: bool,
    /// The domain of each slot that the rule counts.
    pub of_slot: Vec<Option<usize>>,
}

#[derive(Clone, Default)]
pub struct Domain<'a> {
    /// None for a node without the key, which anti-affinity does not limit.
    pub name: Option<&'a str>,
    /// For more replicas.
    pub room: u64,
    /// What its nodes have room for, whatever the rules between them.
    pub node_room: u64,
    /// The pods in it that the constraint counts, and that stay.
    pub present: u64,
    /// Those that it counts until a rollout removes them.
    passing: u64,
    /// More than one where it stands for each node that a pool may add.
    copies: u64,
    /// False if it has no node yet, so that it holds nothing back.
    pub exists: bool,
}

impl<'a> Division<'a> {
    pub fn of_term(rule: &'a TopologyRule, slots: &[Slot<'a>]) -> Self {
        let mut division = Self::new(rule, None, slots, |slot| slot.obstacle.is_none());
        for domain in division.domains.iter_mut().filter(|domain| domain.name.is_some()) {
            domain.room = domain.room.min(1);
        }
        division
    }

    pub fn of_constraint(
        constraint: &'a SpreadConstraint,
        slots: &[Slot<'a>],
        neighbours: Neighbours<'a>,
        namespace: &str,
    ) -> Self {
        let is_counted = |slot: &Slot<'_>| match slot.growth {
            Some(_) => slot.obstacle.is_none(),
            None => {
                slot.labelled
                    && (slot.selected || !constraint.honors_node_affinity)
                    && (slot.tolerated || !constraint.honors_taints)
            }
        };
        let rule = &constraint.rule;
        let mut division = Self::new(rule, Some(constraint), slots, is_counted);

        let selected = |pods: &'a [&'a RunningPod<'a>]| {
            let own_namespace =
                pods.iter().copied().filter(move |pod| pod.namespace().is_none_or(|it| it == namespace));
            own_namespace.filter(|pod| rule.selects(pod.labels()))
        };
        let replicas = neighbours.placed.iter().copied().filter(|_| rule.selects_self);
        let (present, passing) =
            (count(selected(neighbours.strangers).chain(replicas)), count(selected(neighbours.leaving)));
        for (slot, index) in slots.iter().zip(&division.of_slot).filter(|_| present.len() + passing.len() > 0) {
            let Some(domain) = index.map(|index| &mut division.domains[index]) else { continue };
            domain.present += present.get(&*slot.node.name).map_or(0, |&count| count as u64);
            domain.passing += passing.get(&*slot.node.name).map_or(0, |&count| count as u64);
        }
        division
    }

    fn new(
        rule: &'a TopologyRule,
        spread: Option<&'a SpreadConstraint>,
        slots: &[Slot<'a>],
        is_counted: impl Fn(&Slot<'_>) -> bool,
    ) -> Self {
        let (mut domains, mut by_name) = (Vec::<Domain<'a>>::new(), ByName::new());
        let mut domain_of = |slot: &Slot<'a>| {
            let name = slot.node.labels.get(&rule.topology_key);
            let index = name.map_or(domains.len(), |name| *by_name.entry(name).or_insert(domains.len()));
            if index == domains.len() {
                let copies = if rule.topology_key == HOSTNAME { slot.copies() } else { 1 };
                domains.push(Domain { name, copies, ..Domain::default() });
            }
            let domain = &mut domains[index];
            domain.node_room = domain.node_room.saturating_add(slot.whole_room());
            domain.room = domain.node_room;
            domain.exists |= slot.growth.is_none();
            index
        };
        let of_slot = slots.iter().map(|slot| is_counted(slot).then(|| domain_of(slot))).collect();
        Self { rule, spread, domains, skew_binds: false, of_slot }
    }

    pub fn total(&self) -> u64 {
        self.domains.iter().map(|domain| domain.room).fold(0, u64::saturating_add)
    }

    pub fn max_skew(&self) -> Option<u64> {
        self.spread.map(|constraint| constraint.max_skew.max(1).unsigned_abs().into())
    }

    /// How many more domains `minDomains` asks for.
    pub fn missing_domains(&self) -> u64 {
        let wanted = self.spread.map_or(0, |constraint| constraint.min_domains.max(0).unsigned_abs());
        u64::from(wanted).saturating_sub(self.domains.iter().map(|domain| domain.copies).fold(0, u64::saturating_add))
    }

    /// Whether its domains all exist and hold no pods that it counts.
    pub fn starts_empty(&self) -> bool {
        self.domains.iter().all(|domain| domain.exists && domain.present + domain.passing == 0)
    }

    /// The domain that can come to hold the fewest pods.
    pub fn lowest(&self) -> Option<(&Domain<'a>, u64)> {
        let most = |domain: &Domain<'_>| {
            (domain.present + domain.passing).saturating_add(if self.rule.selects_self { domain.room } else { 0 })
        };
        self.domains.iter().filter(|domain| domain.exists).map(|domain| (domain, most(domain))).min_by_key(|it| it.1)
    }

    /// Holds each domain to the skew above the emptiest one, which gets at most `lowest` pods.
    pub fn hold_skew(&mut self, lowest: u64) {
        let Some(skew) = self.max_skew() else { return };
        let emptiest =
            if self.missing_domains() > 0 { 0 } else { self.lowest().map_or(UNLIMITED, |it| it.1).min(lowest) };
        let ceiling = emptiest.saturating_add(skew);
        for domain in &mut self.domains {
            let most = match self.rule.selects_self {
                true => ceiling.saturating_sub(domain.present).saturating_mul(domain.copies),
                // The replicas do not add to the count, so a domain is open to all of them or to none.
                false if domain.present <= ceiling => UNLIMITED,
                false => 0,
            };
            self.skew_binds |= domain.room > most && ceiling < UNLIMITED;
            domain.room = if ceiling < UNLIMITED { domain.room.min(most) } else { domain.room };
        }
    }
}
