//! `highAvailability`: spreads long-running pods, and stands back wherever that could do harm.
//!
//! Reads `restartPolicy`, `schedulerName`, the pod's gang, its preferences and its pod affinity.

use super::companions::Occasion;
use super::draft::Draft;
use super::{Circumstances, Peers, peers, spread};
use crate::kubernetes::names::HOSTNAME;
use crate::kubernetes::{NodePreference, Pod};
use crate::settings::{EffectiveSettings, HighAvailability, OnKey, SpreadEntry};

/// With a zone skew of 1, this scores nodes exactly as the scheduler's default of 5 and 3 does.
const NODE_SKEW_AS_BY_DEFAULT: i32 = 7;

/// Of the author's soft constraints that get a term. Each costs a copy of the peer selector.
const MOST_OWN_KEYS: usize = 4;

/// How far `highAvailability` goes for one pod.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    ZonesAndNodes,
    /// The author wants the peers together in one zone.
    Nodes,
    /// The pod has a preference. Anti-affinity always scores over its whole range, so it would cancel
    /// that out, and constraints without it spread nothing on nodes that have no zone.
    SchedulersDefault,
    Nothing,
}

pub fn reach(pod: &Pod<'_>, settings: &EffectiveSettings<'_>) -> Reach {
    let together_on = |key| pod.affinity.iter().any(|term| term.rule.selects_self_on(key));
    let is_long_running = pod.always_restarts() || peers::is_operators_member(pod);
    let has_preference = !settings.preferred_nodes.is_empty() || has_own_preference(pod, settings);
    let minds_zones = together_on(settings.zone_key) || pod.nodes.prefers_on(settings.zone_key);
    match (has_preference, minds_zones) {
        _ if !is_long_running || !pod.is_scheduled_as_usual() || together_on(HOSTNAME) => Reach::Nothing,
        (true, true) => Reach::Nothing,
        (true, false) => Reach::SchedulersDefault,
        (false, true) => Reach::Nodes,
        (false, false) => Reach::ZonesAndNodes,
    }
}

/// Whether a scale-down should keep its zones even. That is no good to a pod whose author would rather it were
/// somewhere else. A preference in the settings comes from whoever asked for `highAvailability` too.
pub fn wants_even_zones(pod: &Pod<'_>, settings: &EffectiveSettings<'_>) -> bool {
    match reach(pod, settings) {
        Reach::ZonesAndNodes => true,
        Reach::SchedulersDefault => !has_own_preference(pod, settings),
        Reach::Nodes | Reach::Nothing => false,
    }
}

fn has_own_preference(pod: &Pod<'_>, settings: &EffectiveSettings<'_>) -> bool {
    let is_from_settings = |preference: &NodePreference| {
        settings.preferred_nodes.iter().any(|it| preference.term.labels == std::slice::from_ref(&it.requirement))
    };
    !pod.nodes.preferred.iter().all(is_from_settings)
        || !pod.affinity.preferred.is_empty()
        || pod.anti_affinity.preferred.iter().any(|term| !term.rule.selects_self && term.rule.selector.is_some())
}

/// Returns what its constraints call for.
pub(super) fn apply<'s>(
    draft: &mut Draft<'_, 's>,
    peers: &Peers<'_>,
    circumstances: Circumstances<'_>,
) -> Option<Occasion<'s>> {
    let settings = draft.settings;
    let mode = settings.high_availability.filter(|_| settings.spread.is_none())?;
    let soft = |draft: &mut Draft<'_, '_>, key, max_skew| {
        let entry = SpreadEntry::soft(max_skew);
        spread::ensure(draft, &OnKey { key, entry: &entry, source: mode.source }, peers, circumstances);
    };
    let reach = reach(&draft.pod, settings);
    match reach {
        Reach::ZonesAndNodes => soft(draft, settings.zone_key, 1),
        Reach::Nodes if settings.mutate => soft(draft, HOSTNAME, 1),
        // Light is for nodes that all have a zone, and Karpenter knows nothing of the scheduler's default.
        Reach::SchedulersDefault if mode.value == HighAvailability::Light && settings.mutate => {
            if draft.pod.spread.is_empty() {
                soft(draft, settings.zone_key, 1);
                soft(draft, HOSTNAME, NODE_SKEW_AS_BY_DEFAULT);
            }
            return None;
        }
        _ => return None,
    }
    // The author's own soft constraints need backing too, since a node without a zone now scores nothing for them.
    let own = draft.pod.spread.iter().map(|it| &it.rule).filter(|rule| rule.selects_self && !rule.is_hard());
    let zone = (reach == Reach::ZonesAndNodes).then_some(settings.zone_key);
    let others = own.map(|rule| &*rule.topology_key).filter(|key| *key != settings.zone_key).take(MOST_OWN_KEYS);
    let soft_keys = zone.into_iter().chain(others).map(str::to_owned).collect();
    settings.mutate.then_some(Occasion { soft_keys, source: mode.source })
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    const ZONE_SPREAD: &str = "soft spread on topology.kubernetes.io/zone";
    const NODE_SPREAD: &str = "soft spread on kubernetes.io/hostname";
    const ZONE_TERM: &str = "anti-affinity on topology.kubernetes.io/zone (weight 100)";
    const NODE_TERM: &str = "anti-affinity on kubernetes.io/hostname (weight 14)";
    const ALL: &[&str] = &[ZONE_SPREAD, NODE_SPREAD, ZONE_TERM, NODE_TERM];
    const ON_ZONE: &str = "topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: web}}";

    #[rstest]
    #[case::a_plain_pod("true", "{}", ALL)]
    #[case::light("Light", "{}", &[ZONE_SPREAD, NODE_SPREAD])]
    #[case::a_job("true", "spec: {restartPolicy: Never}", &[])]
    #[case::an_operators_member("true", "{labels: {kafka_cr: k, brokerId: '0'}, spec: {restartPolicy: Never}}", ALL)]
    #[case::another_scheduler("true", "spec: {schedulerName: packer}", &[])]
    #[case::a_gang("true", "spec: {schedulingGroup: {podGroupName: a}}", &[])]
    #[case::an_older_gang("true", "spec: {workloadRef: {name: a}}", &[])]
    #[case::a_node_preference("true", "prefers: [{key: disk, operator: Exists}]", &[])]
    #[case::light_beside_one("Light", "prefers: [{key: disk, operator: Exists}]", &[ZONE_SPREAD, NODE_SPREAD])]
    #[case::a_zone_preference("Light", "prefers: [{key: topology.kubernetes.io/zone, operator: Exists}]", &[])]
    #[case::away_from_others("true", "apart: [{weight: 50, topologyKey: a, labelSelector: {matchLabels: {app: db}}}]", &[])]
    #[case::together_in_a_zone("true", &format!("together: [{{{ON_ZONE}}}]"), &[NODE_SPREAD])]
    #[case::rather_together("true", &format!("together: [{{weight: 1, {ON_ZONE}}}]"), &[])]
    #[case::its_own_zone_constraint("true", &format!("spec: {{topologySpreadConstraints: [{{{ON_ZONE}}}]}}"), &ALL[1..])]
    fn adds_to(#[case] mode: &str, #[case] pod: &str, #[case] added: &[&str]) {
        assert_eq!(Case::new(&format!("highAvailability: {mode}"), pod).added(), added);
    }
}
