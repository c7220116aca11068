//! Adds pod anti-affinity, against peers and against other pods.
//!
//! Reads `affinity.podAntiAffinity` and the pod's labels, and `antiAffinity`.

use k8s_openapi::api::core::v1::PodAffinityTerm;

use super::draft::Draft;
use super::spread::require_separation;
use super::{Circumstances, Peers, peers};
use crate::Finding;
use crate::edit::Change;
use crate::kubernetes::AffinityTerm;
use crate::message::{Quoted, examples};
use crate::settings::{AntiAffinityEntry, AwayFrom, OnKey, Source};

/// The setting that the record names for a term about other pods, which rightly does not select its own.
pub const AWAY_FROM: &str = "antiAffinity.awayFrom";

pub fn apply(draft: &mut Draft<'_, '_>, peers: &Peers<'_>, circumstances: Circumstances<'_>) {
    let entries = draft.settings.anti_affinity_entries();
    for rule in entries.iter().filter(|rule| rule.entry.away_from().is_none()) {
        let strength = rule.entry.strength();
        if !draft.settings.mutate {
            require_separation(draft, rule.key, rule.source.gives(strength), peers, circumstances);
        } else if !draft
            .pod
            .anti_affinity
            .iter()
            .any(|it| it.rule.selects_self_on(rule.key) && it.rule.strength >= strength)
        {
            keep_from_peers(draft, rule.key, rule.entry.weight(), rule.source, peers);
        }
    }
    for rule in entries {
        rule.entry.away_from().into_iter().for_each(|target| keep_away(draft, rule, target));
    }
}

/// A weight makes the term preferred.
pub fn keep_from_peers(
    draft: &mut Draft<'_, '_>,
    key: &str,
    weight: Option<i32>,
    source: Source<'_>,
    peers: &Peers<'_>,
) {
    let Some(selector) = peers.selector(&draft.pod, draft.settings) else { return };
    let selector = match weight {
        Some(_) => selector.into(),
        None => (&peers::without_replicas_of_others(selector, &draft.pod, draft.settings)).into(),
    };
    let term = PodAffinityTerm { topology_key: key.to_owned(), label_selector: Some(selector), ..Default::default() };
    draft.edit(Change::AddAntiAffinity { term, weight }, source);
}

fn keep_away(draft: &mut Draft<'_, '_>, rule: &OnKey<'_, AntiAffinityEntry>, target: &AwayFrom) {
    let (pod, key, source, weight) = (&draft.pod, Quoted(rule.key), rule.source, rule.entry.weight());
    // `matchLabelKeys` would do the same, but not before Kubernetes 1.31.
    let mut selector = target.selector();
    for key in target.same_labels() {
        pod.labels.get(key).into_iter().for_each(|value| selector.require(key, value));
    }
    if selector.is_empty() {
        let labels = examples(target.same_labels().iter().map(Quoted));
        let message = format!(
            "the awayFrom term on {key} in {source} is skipped: the pod has none of its sameLabels; add {labels}"
        );
        return draft.report([Finding::warning("away-from-skipped", String::new(), message).under(source)]);
    }
    let term = PodAffinityTerm {
        topology_key: rule.key.to_owned(),
        label_selector: Some((&selector).into()),
        namespaces: (!target.namespaces().is_empty()).then(|| target.namespaces().to_vec()),
        namespace_selector: target.namespace_selector().map(Into::into),
        ..Default::default()
    };
    let wanted = AffinityTerm::new(term.clone(), weight, &pod.labels, pod.namespace);
    if pod.anti_affinity.iter().any(|own| own.rule.strength >= wanted.rule.strength && own.has_same_target(&wanted)) {
        return;
    }
    if draft.settings.mutate {
        let source = Source::Field { path: AWAY_FROM, in_override: source.override_name() };
        draft.edit(Change::AddAntiAffinity { term, weight }, source);
    } else if rule.entry.is_hard() || pod.replicas >= Some(2) {
        let kind = if rule.entry.is_hard() { "required" } else { "preferred" };
        let message =
            format!("the term that {source} asks for is missing; add a {kind} term on {key} that selects {wanted}");
        draft
            .report([Finding::violation("anti-affinity-missing", pod.path("affinity.podAntiAffinity"), message)
                .under(source)]);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    const WEAK: &str = "apart: [{weight: 1, topologyKey: rack, labelSelector: {matchLabels: {app: web}}}]";
    const FROM_DB: &str =
        "apart: [{topologyKey: rack, labelSelector: {matchExpressions: [{key: app, operator: In, values: [db]}]}}]";

    #[rstest]
    #[case::missing("weight: 5", "{}", &["anti-affinity on rack (weight 5)"])]
    #[case::any_term_meets_a_preferred_entry("type: Preferred", WEAK, &[])]
    #[case::but_not_a_required_one("type: Required", WEAK, &["required anti-affinity on rack"])]
    #[case::a_term_about_others("type: Required", FROM_DB, &["required anti-affinity on rack"])]
    #[case::the_same_target("awayFrom: {matchLabels: {app: db}}", FROM_DB, &[])]
    #[case::no_label_to_share("awayFrom: {sameLabels: row}", "{}", &[])]
    fn adds(#[case] entry: &str, #[case] pod: &str, #[case] added: &[&str]) {
        assert_eq!(Case::new(&format!("antiAffinity: [{{topologyKey: rack, {entry}}}]"), pod).added(), added);
    }
}
