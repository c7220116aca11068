//! Pods that break today's settings or lack their rules, and replacements that would not run.

use pod_placement_core::message::{counted, examples};

use super::prospects::Affected;
use super::stranded::Stranded;
use super::{Case, pending};
use crate::report::model::{Code, Finding, Mend};

const CHANGE_OR_ALLOW: &str = "change its template, or allow it in an override";

pub fn check(case: &Case<'_>) -> Vec<Finding> {
    let Some(prospects) = &case.prospects else { return Vec::new() };
    let refused = prospects.refusal.iter().map(|refusal| Finding {
        code: Code::ReplacementRefused,
        message: format!("a pod that dies would not be replaced: {refusal}"),
        mend: Mend::by_hand(CHANGE_OR_ALLOW),
    });
    let stranded = prospects.stranded.iter().map(|stranded| {
        let (message, mend) = match stranded {
            Stranded::One(diagnosis) => {
                (format!("a replacement would stay Pending: {}", diagnosis.in_short()), pending::mend(diagnosis, case))
            }
            Stranded::Some(count) => (
                format!(
                    "under the hard rules that it would gain, {} would stay Pending",
                    counted(*count, "replacement")
                ),
                Mend::by_hand("add nodes, or soften those rules in an override"),
            ),
        };
        Finding { code: Code::ReplacementPending, message, mend }
    });
    let drifted = [
        (Code::OutsideLimits, &prospects.outside, "outside the limits:"),
        (Code::RulesMissing, &prospects.missing, "without"),
        (Code::RulesStale, &prospects.stale, "with rules that the settings no longer add:"),
    ];
    let drifted = drifted.into_iter().filter(|(_, it, _)| !it.replicas.is_empty()).map(|(code, affected, words)| {
        let Affected { replicas, reasons } = affected;
        let message = format!("{} {words} {}", counted(replicas.len() as u64, "pod"), examples(reasons.iter()));
        let mend = match code {
            Code::OutsideLimits if prospects.template_is_outside => Mend::by_hand(CHANGE_OR_ALLOW),
            _ => case.renew(replicas, "so that the new pods get today's rules"),
        };
        Finding { code, message, mend }
    });
    refused.chain(stranded).chain(drifted).collect()
}
