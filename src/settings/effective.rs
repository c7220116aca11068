//! The rules for one pod: the base, the overrides that match it, and its Namespace's annotations.

use super::check::MOST_ITEMS;
use super::entries::{AntiAffinityEntry, SpreadEntry};
use super::loose::Globs;
use super::nodes::Stance;
use super::overrides::Override;
use super::rules::{Capacity, OnViolation, Rules};
use super::tolerations::{TolerationList, Tolerations};
use super::{NamespaceRules, Ruled, Setting};
use crate::json::{Fault, Within, at_most};
use crate::kubernetes::names::{HOSTNAME, ZONE};
use crate::kubernetes::{Requirement, Toleration};

/// An entry, with the node label that its `topologyKey` stands for.
pub type Keyed<'s, T> = Ruled<'s, (&'s str, &'s T)>;

/// A limit that an override has lifted is simply absent.
pub struct Effective<'s> {
    pub overrides: Vec<&'s str>,
    pub zone_key: &'s str,
    /// One entry for each key.
    pub spread: Vec<Keyed<'s, SpreadEntry>>,
    /// `highAvailability` leaves pods that run to completion alone.
    pub spread_long_running_only: bool,
    pub anti_affinity: Option<Vec<Keyed<'s, AntiAffinityEntry>>>,
    pub peer_labels: &'s [String],
    pub ignored_labels: &'s [String],
    /// What a node must meet, in key order: `require`, `deny` and the Namespace's node selector.
    pub node_limits: Vec<Ruled<'s, Requirement>>,
    pub preferred_nodes: Vec<Ruled<'s, Requirement>>,
    pub allowed_keys: Option<Ruled<'s, &'s Globs>>,
    pub added_tolerations: Vec<&'s Toleration>,
    pub default_tolerations: Ruled<'s, &'s [Toleration]>,
    /// `allow` and the Namespace's whitelist. A toleration must pass each.
    pub allowed_tolerations: Vec<Ruled<'s, &'s [Toleration]>>,
    pub denied_tolerations: Option<Ruled<'s, &'s [Toleration]>>,
    pub allow_node_name: Option<Ruled<'s, bool>>,
    pub capacity: Option<Ruled<'s, Capacity>>,
    pub mutate: bool,
    pub on_violation: OnViolation,
}

impl<'s> Effective<'s> {
    pub(super) fn merge(
        base: &'s Rules,
        overrides: &[&'s Override<'_>],
        namespace: &'s NamespaceRules,
    ) -> Result<Self, Fault> {
        let mut layers = Layers(vec![(None, base)]);
        for each in overrides {
            layers.0.push((Some(each.name()?), each.rules()?));
        }
        let zone_key = layers.value(|rules| rules.zone_key.as_ref()).map_or(ZONE, |key| &key.0);
        let written_spread = layers.last("spread", |rules| rules.spread.as_deref());
        let allow = layers.tolerations("tolerations.allow", |lists| &lists.allow);
        let whitelist = NamespaceRules::WHITELIST.ruling(&namespace.whitelist[..]);

        Ok(Self {
            overrides: layers.0.iter().filter_map(|(name, _)| *name).collect(),
            zone_key,
            spread: match written_spread {
                Some(entries) => first_on_each_key(keyed(entries, zone_key, |entry| &entry.topology_key.0)),
                None => Vec::from_iter(layers.high_availability(zone_key)),
            },
            spread_long_running_only: written_spread.is_none(),
            anti_affinity: layers
                .last("antiAffinity", |rules| rules.anti_affinity.as_deref())
                .map(|entries| keyed(entries, zone_key, |entry| &entry.topology_key.0)),
            peer_labels: layers.value(|rules| rules.peers.as_ref()?.labels.as_deref()).unwrap_or_default(),
            ignored_labels: layers.value(|rules| rules.peers.as_ref()?.ignore_labels.as_deref()).unwrap_or_default(),
            node_limits: layers.node_limits(namespace),
            preferred_nodes: layers.node_map(Stance::Prefer),
            allowed_keys: layers
                .last("nodes.allowKeys", |rules| rules.nodes.as_ref()?.allow_keys.as_ref())
                .filter(|globs| !globs.matches_everything()),
            added_tolerations: layers.added_tolerations()?,
            default_tolerations: NamespaceRules::DEFAULTS.ruling(&namespace.default_tolerations),
            allowed_tolerations: (allow.into_iter().chain((!whitelist.is_empty()).then_some(whitelist)))
                .filter(|entries| !entries.iter().any(Toleration::is_everything))
                .collect(),
            denied_tolerations: layers
                .tolerations("tolerations.deny", |lists| &lists.deny)
                .filter(|list| !list.is_empty()),
            allow_node_name: layers.last("allowNodeName", |rules| rules.allow_node_name),
            capacity: layers.last("capacity", |rules| rules.capacity).filter(|capacity| capacity.is_on()),
            mutate: layers.value(|rules| rules.mutate).unwrap_or(true),
            on_violation: layers.value(|rules| rules.on_violation).unwrap_or(OnViolation::Deny),
        })
    }

    /// Some limit on tolerations or nodes that is in force.
    pub fn any_limit(&self) -> Option<Setting<'s>> {
        let on_tolerations = self.denied_tolerations.iter().chain(&self.allowed_tolerations).map(|list| list.setting);
        let on_nodes = self.node_limits.iter().map(|limit| limit.setting);
        on_tolerations.chain(on_nodes).chain(self.allowed_keys.map(|globs| globs.setting)).next()
    }
}

/// The node label that a `topologyKey` stands for.
pub(super) fn resolve_key<'s>(written: &'s str, zone_key: &'s str) -> &'s str {
    match written {
        _ if written.eq_ignore_ascii_case("zone") => zone_key,
        _ if written.eq_ignore_ascii_case("hostname") => HOSTNAME,
        _ => written,
    }
}

fn keyed<'s, T>(entries: Ruled<'s, &'s [T]>, zone_key: &'s str, key_of: fn(&T) -> &String) -> Vec<Keyed<'s, T>> {
    entries.value.iter().map(|entry| entries.setting.ruling((resolve_key(key_of(entry), zone_key), entry))).collect()
}

/// One override's `zoneKey` can repeat a key in another's `spread`, and the API server would refuse that.
fn first_on_each_key<T>(entries: Vec<Keyed<'_, T>>) -> Vec<Keyed<'_, T>> {
    let mut kept: Vec<Keyed<'_, T>> = Vec::new();
    for entry in entries {
        if kept.iter().all(|earlier| earlier.0 != entry.0) {
            kept.push(entry);
        }
    }
    kept
}

/// The base and then each override, with its name.
struct Layers<'s>(Vec<(Option<&'s str>, &'s Rules)>);

impl<'s> Layers<'s> {
    fn last<T>(&self, path: &'static str, field: impl Fn(&'s Rules) -> Option<T>) -> Option<Ruled<'s, T>> {
        let ruled = |&(in_override, rules)| Some(Setting::Field { path, in_override }.ruling(field(rules)?));
        self.0.iter().rev().find_map(ruled)
    }

    fn value<T>(&self, field: impl Fn(&'s Rules) -> Option<T>) -> Option<T> {
        self.0.iter().rev().find_map(|(_, rules)| field(rules))
    }

    fn high_availability(&self, zone_key: &'s str) -> Option<Keyed<'s, SpreadEntry>> {
        let on = self.last("highAvailability", |rules| rules.high_availability).filter(|on| on.value)?;
        Some(on.setting.ruling((zone_key, SpreadEntry::SOFT)))
    }

    fn tolerations(
        &self,
        path: &'static str,
        list: fn(&Tolerations) -> &Option<TolerationList>,
    ) -> Option<Ruled<'s, &'s [Toleration]>> {
        self.last(path, |rules| Some(&list(rules.tolerations.as_ref()?).as_ref()?.items[..]))
    }

    fn added_tolerations(&self) -> Result<Vec<&'s Toleration>, Fault> {
        let mut added = Vec::new();
        for list in self.0.iter().filter_map(|(_, rules)| rules.tolerations.as_ref()?.add.as_ref()) {
            if list.items.is_empty() {
                added.clear();
            }
            added.extend(&list.items);
        }
        at_most(added.len(), MOST_ITEMS).within("tolerations.add")?;
        Ok(added)
    }

    fn node_limits(&self, namespace: &NamespaceRules) -> Vec<Ruled<'s, Requirement>> {
        let mut limits = self.node_map(Stance::Require);
        let pairs = namespace.node_selector.iter();
        let pinned = pairs.map(|(key, value)| NamespaceRules::NODE_SELECTOR.ruling(Requirement::equals(key, value)));
        for limit in self.node_map(Stance::Deny).into_iter().chain(pinned) {
            limits.insert(limits.partition_point(|earlier| earlier.key <= limit.key), limit);
        }
        limits
    }

    /// Merged key by key, in key order.
    fn node_map(&self, stance: Stance) -> Vec<Ruled<'s, Requirement>> {
        let mut merged: Vec<Ruled<'s, Requirement>> = Vec::new();
        for &(in_override, rules) in &self.0 {
            for (key, values) in rules.nodes.iter().flat_map(|nodes| nodes.entries(stance)) {
                let index = merged.partition_point(|earlier| earlier.key.as_str() < key);
                if merged.get(index).is_some_and(|inherited| inherited.key == key) {
                    merged.remove(index);
                }
                if !values.is_empty() {
                    let setting = Setting::Field { path: stance.field(), in_override };
                    merged.insert(index, setting.ruling(stance.requirement(key, values)));
                }
            }
        }
        merged
    }
}
