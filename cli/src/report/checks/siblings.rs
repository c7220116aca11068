//! A rule that is meant to keep replicas apart, and selects none of the others.

use anyhow::Result;
use pod_placement_core::edit::RuleAt;
use pod_placement_core::message::Quoted;
use pod_placement_core::record;

use super::Case;
use crate::report::model::{Code, Finding, Mend};

pub fn check(case: &Case<'_>) -> Result<Option<Finding>> {
    let [first, others @ ..] = &case.workload.replicas[..] else { return Ok(None) };
    // In a rollout, the pods of another revision are rightly left out.
    let is_operators = case.workload.is_operators();
    let siblings: Vec<_> =
        others.iter().filter(|it| is_operators || it.manifest.controller == first.manifest.controller).collect();
    let pod = first.pod()?;
    let constraints = pod.spread.iter().enumerate().map(|(index, it)| (RuleAt::Spread(index), &it.rule));
    // A term that selects other pods is there to keep away from those.
    let terms = (pod.anti_affinity.indexed().filter(|(_, it)| it.rule.selects_self || it.rule.selector.is_none()))
        .map(|(index, it)| (RuleAt::AntiAffinity(it.rule.strength, index), &it.rule));
    let idle =
        constraints.chain(terms).find(|(_, rule)| !siblings.iter().any(|it| rule.selects(it.resident.pod.labels())));
    let Some((at, rule)) = idle.filter(|_| !siblings.is_empty()) else { return Ok(None) };

    let selects =
        rule.selector.as_ref().map_or("has no labelSelector".to_owned(), |it| format!("selects {}", Quoted(it)));
    let message = format!("{} {selects}, so it counts none of the other replicas", Quoted(record::describe(&pod, at)));
    let advice = match record::recorded(&pod).contains(&at) {
        true => "name labels that the replicas share in peers.labels, then restart it",
        false => "in its template, select labels that the replicas share",
    };
    Ok(Some(Finding { code: Code::RuleSelectsNoSibling, message, mend: Mend::by_hand(advice) }))
}
