//! Drops the recorded rules that have gone stale: in a copy of a pod, a restored one, or a DaemonSet
//! that has outlived its settings. Others stay, since another instance of the policy may own them.

use std::collections::BTreeSet;

use super::draft::Draft;
use super::toleration_limits::Limits;
use super::{anti_affinity, node_conflict, node_keys, spread};
use crate::Finding;
use crate::edit::{Change, RuleAt};
use crate::kubernetes::{LabelValues, Pod, Requirement};
use crate::message::Quoted;
use crate::record::{self, FIRST_REPLICA, RECORD};
use crate::settings::EffectiveSettings;

pub fn drop_rules(draft: &mut Draft<'_, '_>) {
    if !draft.pod.annotations.has(RECORD) {
        return;
    }
    let (pod, limits) = (&draft.pod, Limits::new(&draft.pod, draft.settings));
    let (mut stale, mut kept) = (Vec::new(), Vec::new());
    for rule in record::rules(pod) {
        match rule.added_by {
            Some(setting) if is_stale(pod, rule.at, setting, &limits, draft.settings) => stale.push(rule.at),
            Some(setting) => kept.push(record::line(&rule.text, setting)),
            None => {}
        }
    }
    let marks = record::lines(&pod.annotations).filter(|(rule, _)| *rule == FIRST_REPLICA);
    kept.extend(marks.map(|(rule, setting)| record::line(rule, setting)));
    draft.record = kept;
    // From the back, so that no index moves.
    for at in stale.into_iter().rev() {
        if let Some(change) = Change::removing(at, &draft.pod) {
            draft.upkeep(change);
        }
    }
}

/// Whether today's settings refuse a recorded requirement of this pod, so that the policy is to move it.
pub fn has_stale_nodes(pod: &Pod<'_>, settings: &EffectiveSettings<'_>) -> bool {
    record::recorded(pod).into_iter().filter_map(|at| requirement_at(pod, at)).any(|it| is_refused(it, settings))
}

/// For an update of a DaemonSet that loses a recorded rule of its stored template.
pub fn warn_of_move(old: &Pod<'_>, new: &Pod<'_>, settings: &EffectiveSettings<'_>) -> Option<Finding> {
    let rules = (settings.mutate && old.annotations.has(RECORD)).then(|| record::rules(old))?;
    let kept: BTreeSet<_> = record::rules(new).into_iter().map(|rule| rule.text).collect();
    let is_lost = |rule: &&record::Rule<'_>| {
        matches!(rule.at, RuleAt::Toleration(_) | RuleAt::NodeRequirement { .. })
            && rule.added_by.is_some()
            && !kept.contains(&rule.text)
    };
    let message = format!(
        "the policy added {} under earlier settings; it is removed now, so this DaemonSet's pods will move",
        Quoted(&rules.iter().find(is_lost)?.text)
    );
    Some(Finding::warning("daemon-set-moves", new.path(""), message))
}

fn is_stale(pod: &Pod<'_>, at: RuleAt, setting: &str, limits: &Limits<'_>, settings: &EffectiveSettings<'_>) -> bool {
    match at {
        RuleAt::Toleration(index) => {
            let toleration = &pod.tolerations[index];
            // A Namespace's default would only be added again.
            limits.check(toleration, String::new).is_some() && !settings.default_tolerations.contains(toleration)
        }
        RuleAt::NodeRequirement { .. } => requirement_at(pod, at).is_some_and(|it| is_refused(it, settings)),
        RuleAt::NodePreference(index) => {
            pod.nodes.preferred[index].term.labels.iter().any(|it| !node_keys::is_allowed(&it.key, settings))
        }
        RuleAt::Spread(index) => {
            let constraint = &pod.spread[index];
            !constraint.rule.selects_self || settings.spread_entries().iter().any(|it| spread::refuses(it, constraint))
        }
        RuleAt::AntiAffinity(strength, index) => {
            !pod.anti_affinity.of(strength)[index].rule.selects_self && !setting.starts_with(anti_affinity::AWAY_FROM)
        }
    }
}

fn requirement_at<'p>(pod: &'p Pod<'_>, at: RuleAt) -> Option<&'p Requirement> {
    let RuleAt::NodeRequirement { term, index } = at else { return None };
    pod.nodes.required.as_ref()?.get(term)?.labels.get(index)
}

fn is_refused(requirement: &Requirement, settings: &EffectiveSettings<'_>) -> bool {
    let mut on_its_key = settings.node_limits_by_key().filter(|limits| limits[0].key == requirement.key);
    !node_keys::is_allowed(&requirement.key, settings)
        || on_its_key.any(|limits| node_conflict::clash(LabelValues::any().narrowed(requirement), limits))
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    const ON_POOL_A: &str = "terms: [[{key: pool, operator: In, values: [a]}]]";
    const TOLERATING: &str = "spec: {tolerations: [{key: sku, operator: Exists}]}";
    const FROM_DB: &str = "apart: [{topologyKey: rack, labelSelector: {matchLabels: {app: db}}}]";

    fn recorded(rules: &str, line: &str) -> String {
        format!("{{{rules}, annotations: {{pod-placement/added: '{line}'}}}}")
    }

    #[rstest]
    #[case::a_moved_pool("nodes: {require: {pool: b}}", ON_POOL_A, "nodes with pool=a from x", &["nodes with pool=b"])]
    #[case::another_instances_pool("allowNodeName: false", ON_POOL_A, "nodes with pool=a from x", &["nodes with pool=a"])]
    #[case::a_denied_toleration("tolerations: {deny: sku}", TOLERATING, "toleration sku from x", &[])]
    #[case::a_term_for_other_peers("allowNodeName: false", FROM_DB, "required anti-affinity on rack from antiAffinity", &[])]
    #[case::a_term_meant_for_others(
        "allowNodeName: false",
        FROM_DB,
        "required anti-affinity on rack from antiAffinity.awayFrom",
        &["required anti-affinity on rack"]
    )]
    fn leaves(#[case] settings: &str, #[case] rules: &str, #[case] line: &str, #[case] left: &[&str]) {
        let case = Case::new(settings, &recorded(rules, line));
        assert_eq!((case.rules(), case.codes()), (left.iter().map(ToString::to_string).collect(), Vec::new()));
    }

    #[rstest]
    #[case::the_authors_own("tolerations: {deny: sku}", "toleration other from x")]
    #[case::when_only_validating("{mutate: false, tolerations: {deny: sku}}", "toleration sku from x")]
    fn still_refuses(#[case] settings: &str, #[case] line: &str) {
        assert_eq!(Case::new(settings, &recorded(TOLERATING, line)).codes(), ["toleration-denied"]);
    }

    #[test]
    fn moves_a_daemon_set_and_says_so() {
        let at = |image| {
            recorded(
                &format!("kind: DaemonSet, {ON_POOL_A}, spec: {{containers: [{{image: {image}}}]}}"),
                "nodes with pool=a from x",
            )
        };
        let case = Case::new("nodes: {require: {pool: b}}", &at("new")).updating(&at("old"));
        assert_eq!((case.rules(), case.codes()), (vec!["nodes with pool=b".to_owned()], vec!["daemon-set-moves"]));
    }
}
