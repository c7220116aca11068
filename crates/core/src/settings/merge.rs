//! Lays overrides over the base.

use std::collections::{BTreeMap, BTreeSet};

use super::annotations::NamespaceRules;
use super::anti_affinity::AntiAffinityEntry;
use super::effective::{EffectiveSettings, OnKey, Preference};
use super::layer::{Capacity, HighAvailability, Layer, OnViolation};
use super::nodes::{NodeField, NodeValues};
use super::source::{Source, Sourced};
use super::spread::SpreadEntry;
use super::tolerations::{MOST_TOLERATIONS, TolerationList, Tolerations};
use crate::fault::at_most;
use crate::kubernetes::names::{HOSTNAME, ZONE};
use crate::kubernetes::{Pod, Requirement, Toleration};
use crate::{Fault, Within};

/// The base, and then each override.
pub struct Layers<'s>(Vec<&'s Layer>);

/// `spread` or `antiAffinity`.
struct EntryList<T> {
    path: &'static str,
    of: fn(&Layer) -> Option<&[T]>,
    key: fn(&T) -> &str,
    is_hard: fn(&T) -> bool,
}

const SPREAD: EntryList<SpreadEntry> = EntryList {
    path: "spread",
    of: |layer| layer.spread.as_deref(),
    key: |entry| &entry.topology_key.0,
    is_hard: SpreadEntry::is_hard,
};
const ANTI_AFFINITY: EntryList<AntiAffinityEntry> = EntryList {
    path: "antiAffinity",
    of: |layer| layer.anti_affinity.as_deref(),
    key: |entry| &entry.topology_key.0,
    is_hard: AntiAffinityEntry::is_hard,
};

/// The node label that a `topologyKey` stands for.
pub fn resolve_key<'s>(written: &'s str, zone_key: &'s str) -> &'s str {
    match written {
        _ if written.eq_ignore_ascii_case("zone") => zone_key,
        _ if written.eq_ignore_ascii_case("hostname") => HOSTNAME,
        _ => written,
    }
}

fn source<'s>(path: &'static str, layer: &'s Layer) -> Source<'s> {
    Source::Field { path, in_override: layer.name() }
}

impl<'s> Layers<'s> {
    pub fn new(base: &'s Layer, overrides: impl IntoIterator<Item = &'s Layer>) -> Self {
        Self([base].into_iter().chain(overrides).collect())
    }

    /// With no pod, `fromLabel` and `byIndex` stand for all of their values.
    pub fn merge(&self, namespace: &'s NamespaceRules, pod: Option<&Pod<'_>>) -> Result<EffectiveSettings<'s>, Fault> {
        let zone_key = self.value(|layer| layer.zone_key.as_ref()).map_or(ZONE, |key| &key.0);
        let allow = self.tolerations("tolerations.allow", |lists| &lists.allow);
        let whitelist = NamespaceRules::WHITELIST.gives(&namespace.whitelist[..]);
        let [require, prefer, deny] = NodeField::ALL.map(|field| self.node_map(field));
        let has_floor = |layer: &&&Layer| layer.is_floor;

        let mut spread = self.entries(&SPREAD, zone_key);
        // One override's `zoneKey` can repeat a key in another's `spread`, and the API server would refuse that.
        let mut keys = BTreeSet::new();
        spread.iter_mut().for_each(|entries| entries.retain(|each| keys.insert(each.key)));

        let required = require.iter().filter_map(|each| requirement(NodeField::Require, each, pod));
        let denied = deny.iter().filter_map(|each| requirement(NodeField::Deny, each, pod));
        let pinned = namespace.node_selector.iter().map(|(key, value)| Requirement::equals(key, value));
        let mut node_limits: Vec<_> =
            required.chain(denied).chain(pinned.map(|each| NamespaceRules::NODE_SELECTOR.gives(each))).collect();
        node_limits.sort_by(|left, right| left.key.cmp(&right.key));

        Ok(EffectiveSettings {
            overrides: self.0.iter().filter_map(|layer| layer.name()).collect(),
            floors: self
                .0
                .iter()
                .filter(has_floor)
                .filter_map(|layer| layer.name())
                .map(Source::first_replicas)
                .collect(),
            zone_key,
            high_availability: self
                .last("highAvailability", |layer| layer.high_availability)
                .filter(|mode| mode.value != HighAvailability::False),
            keep_spread: self.last("keepSpread", |layer| layer.keep_spread),
            spread,
            anti_affinity: self.entries(&ANTI_AFFINITY, zone_key),
            replaced_spread: self.replaced(&SPREAD, zone_key),
            replaced_anti_affinity: self.replaced(&ANTI_AFFINITY, zone_key),
            peer_labels: self.value(|layer| layer.peers.as_ref()?.labels.as_deref()).unwrap_or_default(),
            ignored_labels: self.value(|layer| layer.peers.as_ref()?.ignore_labels.as_deref()).unwrap_or_default(),
            node_limits,
            preferred_nodes: prefer.iter().filter_map(|each| preference(each, pod)).collect(),
            picked_by_label: require
                .into_iter()
                .chain(prefer)
                .filter(|each| each.entry.pod_label().is_some())
                .collect(),
            allowed_keys: self
                .last("nodes.allowKeys", |layer| layer.nodes.as_ref()?.allow_keys.as_ref())
                .filter(|globs| !globs.matches_everything()),
            added_tolerations: self.added_tolerations()?,
            default_tolerations: NamespaceRules::DEFAULTS.gives(&namespace.default_tolerations),
            allowed_tolerations: (allow.into_iter().chain((!whitelist.is_empty()).then_some(whitelist)))
                .filter(|entries| !entries.iter().any(Toleration::is_everything))
                .collect(),
            denied_tolerations: self
                .tolerations("tolerations.deny", |lists| &lists.deny)
                .filter(|list| !list.is_empty()),
            allow_node_name: self.last("allowNodeName", |layer| layer.allow_node_name),
            capacity: self.last("capacity", |layer| layer.capacity).filter(|mode| mode.value != Capacity::Ignore),
            karpenter: self.value(|layer| layer.autoscaler.as_ref()?.karpenter).unwrap_or_default(),
            pools: self.value(|layer| layer.autoscaler.as_ref()?.pools.as_deref()).unwrap_or_default(),
            mutate: self.value(|layer| layer.mutate).unwrap_or(true),
            on_violation: self.value(|layer| layer.on_violation).unwrap_or(OnViolation::Deny),
        })
    }

    fn last<T>(&self, path: &'static str, field: impl Fn(&'s Layer) -> Option<T>) -> Option<Sourced<'s, T>> {
        self.value(|layer| Some(source(path, layer).gives(field(layer)?)))
    }

    fn value<T>(&self, field: impl Fn(&'s Layer) -> Option<T>) -> Option<T> {
        self.0.iter().rev().find_map(|layer| field(layer))
    }

    fn entries<T>(&self, list: &EntryList<T>, zone_key: &'s str) -> Option<Vec<OnKey<'s, T>>> {
        self.value(|layer| list.keyed(layer, zone_key))
    }

    /// Softening the base is what an override is for, so only the overrides' own entries count.
    fn replaced<T>(&self, list: &EntryList<T>, zone_key: &'s str) -> Vec<(OnKey<'s, T>, Source<'s>)> {
        let mut writers = self.0[1..].iter().filter(|layer| (list.of)(layer).is_some());
        let Some(last) = writers.next_back() else { return Vec::new() };
        let earlier = writers.flat_map(|layer| list.keyed(layer, zone_key).unwrap_or_default());
        earlier.filter(|each| (list.is_hard)(each.entry)).map(|each| (each, source(list.path, last))).collect()
    }

    fn tolerations(
        &self,
        path: &'static str,
        list: fn(&Tolerations) -> &Option<TolerationList>,
    ) -> Option<Sourced<'s, &'s [Toleration]>> {
        self.last(path, |layer| Some(&list(layer.tolerations.as_ref()?).as_ref()?.items[..]))
    }

    fn added_tolerations(&self) -> Result<Vec<Sourced<'s, &'s Toleration>>, Fault> {
        let mut added = Vec::new();
        for layer in &self.0 {
            let Some(list) = layer.tolerations.as_ref().and_then(|lists| lists.add.as_ref()) else { continue };
            if list.items.is_empty() {
                added.clear();
            }
            added.extend(list.items.iter().map(|entry| source("tolerations.add", layer).gives(entry)));
        }
        at_most(added.len(), MOST_TOLERATIONS).within("tolerations.add")?;
        Ok(added)
    }

    /// Merged key by key, in key order.
    fn node_map(&self, field: NodeField) -> Vec<OnKey<'s, NodeValues>> {
        let mut merged = BTreeMap::<_, OnKey<'s, NodeValues>>::new();
        for layer in &self.0 {
            for (key, entry) in layer.nodes.iter().flat_map(|nodes| nodes.entries(field)) {
                // Values that were commented out must not lift a limit.
                let would_loosen = field != NodeField::Deny
                    && matches!(entry, NodeValues::Blank(_))
                    && merged.get(key).is_some_and(|earlier| !earlier.entry.is_dropped());
                if !would_loosen {
                    merged.insert(key, OnKey { key, entry, source: source(field.path(), layer) });
                }
            }
        }
        merged.into_values().collect()
    }
}

impl<T> EntryList<T> {
    fn keyed<'s>(&self, layer: &'s Layer, zone_key: &'s str) -> Option<Vec<OnKey<'s, T>>> {
        let on_key =
            |entry| OnKey { key: resolve_key((self.key)(entry), zone_key), entry, source: source(self.path, layer) };
        Some((self.of)(layer)?.iter().map(on_key).collect())
    }
}

/// None for a dropped key, and for `fromLabel` with nothing to go by.
fn requirement<'s>(
    field: NodeField,
    rule: &OnKey<'s, NodeValues>,
    pod: Option<&Pod<'_>>,
) -> Option<Sourced<'s, Requirement>> {
    let picked = pod.and_then(|pod| rule.entry.picked_by(pod)).map(|value| Requirement::equals(rule.key, value));
    let any_listed =
        || Some(rule.entry.all()).filter(|all| !all.is_empty()).map(|all| field.requirement(rule.key, all));
    picked.or_else(any_listed).map(|requirement| rule.source.gives(requirement))
}

fn preference<'s>(rule: &OnKey<'s, NodeValues>, pod: Option<&Pod<'_>>) -> Option<Sourced<'s, Preference>> {
    let weight = rule.entry.details().and_then(|details| details.weight).unwrap_or(100);
    Some(rule.source.gives(Preference { requirement: requirement(NodeField::Prefer, rule, pod)?.value, weight }))
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    #[rstest]
    #[case::node_keys_merge("nodes: {require: {a: x}}", "nodes: {require: {b: z}}", &["nodes with a=x", "nodes with b=z"])]
    #[case::a_node_key_is_replaced("nodes: {require: {a: x}}", "nodes: {require: {a: z}}", &["nodes with a=z"])]
    #[case::a_node_key_is_dropped("nodes: {require: {a: x}}", "nodes: {require: {a: []}}", &[])]
    #[case::a_blank_value_lifts_nothing("nodes: {require: {a: x}}", "nodes: {require: {a: , b: }}", &["nodes with a=x", "nodes with b"])]
    #[case::in_ranchers_spelling("nodes: {require: {a: x}}", "nodes: {require: {a: '[]'}}", &[])]
    #[case::tolerations_add_up("tolerations: {add: a}", "tolerations: {add: b}", &["toleration a", "toleration b"])]
    #[case::tolerations_are_cleared("tolerations: {add: a}", "tolerations: {add: []}", &[])]
    #[case::spread_is_replaced("spread: [{topologyKey: a}], antiAffinity: []", "spread: [{topologyKey: b}]", &["soft spread on b"])]
    #[case::the_default_is_turned_off("highAvailability: true", "highAvailability: false", &[])]
    fn over_the_base(#[case] base: &str, #[case] entry: &str, #[case] added: &[&str]) {
        assert_eq!(Case::new(&format!("{{{base}, overrides: [{{{entry}}}]}}"), "{}").added(), added);
    }
}
