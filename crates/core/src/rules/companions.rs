//! Rules that go with a spread constraint, to make up for what it costs.
//!
//! Any constraint turns the scheduler's own node spreading off. And a node that lacks the key of one
//! soft constraint scores nothing for any of them, which anti-affinity does not suffer from.

use super::draft::Draft;
use super::{Peers, anti_affinity, spread};
use crate::kubernetes::AffinityTerm;
use crate::kubernetes::names::HOSTNAME;
use crate::settings::{HighAvailability, OnKey, Source, SpreadEntry};

/// The ratio puts even zones before even nodes. docs/placement.md has the measurements.
const DOMAIN_WEIGHT: i32 = 100;
const NODE_WEIGHT: i32 = 14;
/// The scheduler's own default. Karpenter takes soft rules for hard ones, and at 1 would add a node for each replica.
const GENTLE_NODE_SKEW: i32 = 3;

/// Why companions are due.
pub struct Occasion<'s> {
    /// The keys of the soft constraints that they are to back up.
    pub soft_keys: Vec<String>,
    pub source: Source<'s>,
}

pub fn add(draft: &mut Draft<'_, '_>, peers: &Peers<'_>, occasion: Option<Occasion<'_>>) {
    let (Some(Occasion { mut soft_keys, source }), settings) = (occasion, draft.settings) else { return };
    if settings.anti_affinity.as_ref().is_some_and(Vec::is_empty) {
        return;
    }
    soft_keys.retain(|key| key != HOSTNAME);
    let is_light = settings.high_availability.is_some_and(|mode| mode.value == HighAvailability::Light);
    let wants_terms = !is_light && !soft_keys.is_empty();
    let one_per_node = draft.pod.anti_affinity.required.iter().any(|term| term.rule.selects_self_on(HOSTNAME));
    if !one_per_node {
        let entry = SpreadEntry::soft(if wants_terms { 1 } else { GENTLE_NODE_SKEW });
        spread::add(draft, &OnKey { key: HOSTNAME, entry: &entry, source }, peers);
    }
    if !wants_terms {
        return;
    }

    // Where the operator has chosen peer terms, only the nodes still need one.
    let chosen: Vec<_> = settings.anti_affinity_entries().iter().filter(|it| it.entry.away_from().is_none()).collect();
    let domains = soft_keys.iter().filter(|_| chosen.is_empty()).map(|key| (key.as_str(), DOMAIN_WEIGHT));
    let nodes = (!chosen.iter().any(|rule| rule.key == HOSTNAME)).then_some((HOSTNAME, NODE_WEIGHT));
    for (key, weight) in domains.chain(nodes) {
        let stands_in =
            |term: &AffinityTerm| term.rule.selects_self_on(key) && term.weight.is_none_or(|own| own >= weight);
        if !draft.pod.anti_affinity.iter().any(stands_in) {
            anti_affinity::keep_from_peers(draft, key, Some(weight), source, peers);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    const NODE_SPREAD: &str = "soft spread on kubernetes.io/hostname";
    const NODE_TERM: &str = "anti-affinity on kubernetes.io/hostname (weight 14)";

    #[rstest]
    #[case::soft("spread: [{topologyKey: rack}]", &["soft spread on rack", NODE_SPREAD, "anti-affinity on rack (weight 100)", NODE_TERM])]
    #[case::hard("spread: [{topologyKey: rack, whenUnsatisfiable: DoNotSchedule}]", &["hard spread on rack", NODE_SPREAD])]
    #[case::nodes_alone("spread: [{topologyKey: hostname}]", &[NODE_SPREAD])]
    #[case::turned_off("{spread: [{topologyKey: rack}], antiAffinity: []}", &["soft spread on rack"])]
    #[case::beside_a_chosen_term(
        "{spread: [{topologyKey: rack}], antiAffinity: [{topologyKey: rack, weight: 5}]}",
        &["soft spread on rack", "anti-affinity on rack (weight 5)", NODE_SPREAD, NODE_TERM]
    )]
    fn go_with(#[case] settings: &str, #[case] added: &[&str]) {
        assert_eq!(Case::new(settings, "{}").added(), added);
    }

    #[rstest]
    #[case::weaker(1, true)]
    #[case::stronger(100, false)]
    fn an_authors_term_stands_in_only_if_it_is_as_strong(#[case] weight: i32, #[case] added: bool) {
        let pod = format!(
            "apart: [{{weight: {weight}, topologyKey: kubernetes.io/hostname, labelSelector: {{matchLabels: {{app: web}}}}}}]"
        );
        assert_eq!(Case::new("highAvailability: true", &pod).added().contains(&NODE_TERM.to_owned()), added);
    }
}
