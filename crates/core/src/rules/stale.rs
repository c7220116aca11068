//! Drops the recorded rules that have gone stale: in a copy of a pod, a restored one, or a DaemonSet
//! that has outlived its settings. Others stay, since another instance of the policy may own them.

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
    let limits = Limits::new(old, settings);
    let is_lost = |rule: &&record::Rule<'_>| {
        matches!(rule.at, RuleAt::Toleration(_) | RuleAt::NodeRequirement { .. })
            && rule.added_by.is_some_and(|setting| is_stale(old, rule.at, setting, &limits, settings))
    };
    let rules = (settings.mutate && old.annotations.has(RECORD)).then(|| record::rules(old))?;
    let message = format!(
        "the settings no longer allow {}, which the policy added; it is removed, so this DaemonSet's pods will move",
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
