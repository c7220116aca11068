//! The settings for one pod: the base, the overrides that match it, and its Namespace's annotations.

use super::anti_affinity::AntiAffinityEntry;
use super::autoscaler::PoolEntry;
use super::layer::{Capacity, HighAvailability, OnViolation};
use super::loose::Globs;
use super::nodes::NodeValues;
use super::source::{Source, Sourced};
use super::spread::SpreadEntry;
use crate::kubernetes::{Requirement, Toleration};

/// An entry, with the node label that it is about.
pub struct OnKey<'s, T> {
    pub key: &'s str,
    pub entry: &'s T,
    pub source: Source<'s>,
}

#[derive(PartialEq)]
pub struct Preference {
    pub requirement: Requirement,
    pub weight: i32,
}

/// A limit that an override has lifted is simply absent.
pub struct EffectiveSettings<'s> {
    pub overrides: Vec<&'s str>,
    /// The `firstReplicas` of the overrides that matched.
    pub floors: Vec<Source<'s>>,
    pub zone_key: &'s str,
    /// None if it is off.
    pub high_availability: Option<Sourced<'s, HighAvailability>>,
    pub keep_spread: Option<Sourced<'s, bool>>,
    /// One entry for each key. Even an empty list takes the place of `highAvailability`'s.
    pub spread: Option<Vec<OnKey<'s, SpreadEntry>>>,
    pub anti_affinity: Option<Vec<OnKey<'s, AntiAffinityEntry>>>,
    /// Hard entries of one override that a later one has replaced, each with the setting that did.
    pub replaced_spread: Vec<(OnKey<'s, SpreadEntry>, Source<'s>)>,
    pub replaced_anti_affinity: Vec<(OnKey<'s, AntiAffinityEntry>, Source<'s>)>,
    pub peer_labels: &'s [String],
    pub ignored_labels: &'s [String],
    /// What a node must meet, in key order: `require`, `deny` and the Namespace's node selector.
    pub node_limits: Vec<Sourced<'s, Requirement>>,
    pub preferred_nodes: Vec<Sourced<'s, Preference>>,
    /// The entries of `require` and `prefer` that have `fromLabel`.
    pub picked_by_label: Vec<OnKey<'s, NodeValues>>,
    pub allowed_keys: Option<Sourced<'s, &'s Globs>>,
    pub added_tolerations: Vec<Sourced<'s, &'s Toleration>>,
    pub default_tolerations: Sourced<'s, &'s [Toleration]>,
    /// `allow` and the Namespace's whitelist. A toleration must pass each.
    pub allowed_tolerations: Vec<Sourced<'s, &'s [Toleration]>>,
    pub denied_tolerations: Option<Sourced<'s, &'s [Toleration]>>,
    pub allow_node_name: Option<Sourced<'s, bool>>,
    /// None if it is off.
    pub capacity: Option<Sourced<'s, Capacity>>,
    pub karpenter: bool,
    pub pools: &'s [PoolEntry],
    pub mutate: bool,
    pub on_violation: OnViolation,
}

impl<'s> EffectiveSettings<'s> {
    /// Some limit on tolerations or nodes that is in force.
    pub fn any_limit(&self) -> Option<Source<'s>> {
        let on_tolerations = self.denied_tolerations.iter().chain(&self.allowed_tolerations).map(|list| list.source);
        let on_nodes = self.node_limits.iter().map(|limit| limit.source);
        on_tolerations.chain(on_nodes).chain(self.allowed_keys.map(|globs| globs.source)).next()
    }

    pub fn node_limits_by_key(&self) -> impl Iterator<Item = &[Sourced<'s, Requirement>]> {
        self.node_limits.chunk_by(|left, right| left.key == right.key)
    }

    pub fn spread_entries(&self) -> &[OnKey<'s, SpreadEntry>] {
        self.spread.as_deref().unwrap_or_default()
    }

    pub fn anti_affinity_entries(&self) -> &[OnKey<'s, AntiAffinityEntry>] {
        self.anti_affinity.as_deref().unwrap_or_default()
    }

    /// How many entries and values each part of a pod may be compared with, or copied for.
    pub fn size(&self) -> usize {
        // A rule that needs peers carries a copy of the pod's labels, typed and again as JSON.
        const COPIES_PER_RULE: usize = 4;
        let lists = self.allowed_tolerations.iter().chain(&self.denied_tolerations).chain([&self.default_tolerations]);
        lists.map(|list| list.len()).sum::<usize>()
            + self.added_tolerations.len()
            + self.node_limits.iter().map(|limit| 1 + limit.values.len()).sum::<usize>()
            + self.preferred_nodes.len()
            + self.allowed_keys.map_or(0, |globs| globs.0.len())
            + COPIES_PER_RULE * (self.spread_entries().len() + self.anti_affinity_entries().len())
    }
}
