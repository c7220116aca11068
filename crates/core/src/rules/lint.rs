//! Warns a workload's author of rules that do not do what they seem to.
//!
//! Reads `topologySpreadConstraints`, `affinity` and `nodeSelector`.

use std::collections::BTreeSet;

use super::high_availability::{self, Reach};
use crate::Finding;
use crate::kubernetes::names::DEPRECATED_LABELS;
use crate::kubernetes::{Kind, Pod, TopologyRule};
use crate::message::Quoted;
use crate::settings::EffectiveSettings;

/// Of the keys that [`pinned_keys`] tries, each against all the terms.
const MOST_KEYS: usize = 8;

pub fn check(pod: &Pod<'_>, settings: &EffectiveSettings<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, constraint) in pod.spread.iter().enumerate() {
        let path = || pod.path(format_args!("topologySpreadConstraints[{index}]"));
        if let (Some(selector), false) = (&constraint.rule.selector, constraint.rule.selects_self) {
            let message = format!(
                "{} misses this workload's own pods, so it does not spread them; select their labels",
                Quoted(selector)
            );
            findings.push(Finding::warning("selector-misses-pods", path() + ".labelSelector", message));
        }
        findings.extend(check_rule(&constraint.rule, &path, settings));
    }
    for (field, terms) in [("podAntiAffinity", &pod.anti_affinity), ("podAffinity", &pod.affinity)] {
        for (index, term) in terms.indexed() {
            let path = || pod.path(format_args!("affinity.{field}.{}[{index}]", term.rule.strength.field()));
            findings.extend(check_rule(&term.rule, &path, settings));
        }
    }
    findings
        .extend(pod.nodes.keys().into_iter().filter_map(|(place, key)| check_key(key, &|| pod.path(place), settings)));
    findings.extend(pinned_keys(pod, settings));
    findings
}

fn check_rule(
    rule: &TopologyRule,
    path: &dyn Fn() -> String,
    settings: &EffectiveSettings<'_>,
) -> impl Iterator<Item = Finding> {
    let no_selector = rule.selector.is_none().then(|| {
        let message = "with no labelSelector it counts no pods; select the pods that it is about";
        Finding::warning("selector-missing", path(), message.to_owned())
    });
    let repeated = rule.repeated_key.as_ref().map(|key| {
        let message = format!(
            "{} is in both matchLabelKeys and labelSelector, so the API server may refuse the pods; remove one",
            Quoted(key)
        );
        Finding::warning("label-key-repeated", path(), message)
    });
    [no_selector, repeated, check_key(&rule.topology_key, path, settings)].into_iter().flatten()
}

/// A cluster whose `zoneKey` is the old label evidently still has it.
fn check_key(key: &str, path: &dyn Fn() -> String, settings: &EffectiveSettings<'_>) -> Option<Finding> {
    let (_, successor) = DEPRECATED_LABELS.iter().find(|(old, _)| *old == key && key != settings.zone_key)?;
    Some(Finding::warning(
        "label-deprecated",
        path(),
        format!("{} is deprecated; use {}", Quoted(key), Quoted(successor)),
    ))
}

/// The keys that the replicas should spread over, and that the author's own node selection leaves one value.
fn pinned_keys(pod: &Pod<'_>, settings: &EffectiveSettings<'_>) -> Vec<Finding> {
    if pod.replicas < Some(2) || pod.source() == Kind::DaemonSet {
        return Vec::new();
    }
    let by_default = settings.high_availability.is_some()
        && settings.spread.is_none()
        && high_availability::reach(pod, settings) == Reach::ZonesAndNodes;
    let own = pod.spread.iter().filter(|it| it.rule.selects_self).map(|it| &*it.rule.topology_key);
    let from_settings =
        settings.spread_entries().iter().map(|rule| rule.key).chain(by_default.then_some(settings.zone_key));
    let keys: BTreeSet<_> = from_settings.chain(own).take(MOST_KEYS).collect();

    let alternatives = pod.nodes.alternatives();
    let only_value = |key: &str| {
        let listed: Option<Vec<_>> = alternatives.iter().map(|each| each.values(key).listed()).collect();
        let values: BTreeSet<_> = listed?.into_iter().flatten().collect();
        values.first().copied().filter(|_| values.len() == 1)
    };
    let warn = |key: &str| {
        let message = format!(
            "it selects only {}, so spread on that key cannot keep the replicas apart; select more values",
            Quoted(format_args!("{key}={}", only_value(key)?))
        );
        let place = if pod.nodes.selector.has(key) { "nodeSelector" } else { "affinity.nodeAffinity" };
        Some(Finding::warning("spread-key-pinned", pod.path(place), message))
    };
    keys.into_iter().filter_map(warn).collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    #[rstest]
    #[case::no_selector("spec: {topologySpreadConstraints: [{topologyKey: a}]}", &["selector-missing"])]
    #[case::other_pods("spec: {topologySpreadConstraints: [{topologyKey: a, labelSelector: {matchLabels: {a: b}}}]}", &["selector-misses-pods"])]
    #[case::a_key_twice("apart: [{topologyKey: a, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [app]}]", &["label-key-repeated"])]
    #[case::an_old_label("spec: {nodeSelector: {failure-domain.beta.kubernetes.io/zone: a}}", &["label-deprecated"])]
    #[case::one_zone("spec: {nodeSelector: {topology.kubernetes.io/zone: a}}", &["spread-key-pinned"])]
    #[case::one_replica("replicas: 1, spec: {nodeSelector: {topology.kubernetes.io/zone: a}}", &[])]
    #[case::a_zone_in_each_term(
        "terms: [[{key: topology.kubernetes.io/zone, operator: In, values: [a]}], [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]]",
        &[]
    )]
    fn warns_of(#[case] pod: &str, #[case] codes: &[&str]) {
        assert_eq!(Case::new("highAvailability: true", &format!("{{kind: Deployment, {pod}}}")).codes(), codes);
    }
}
