//! Warns a workload's author of rules that do not do what they seem to.
//!
//! Reads `topologySpreadConstraints`, `affinity` and `nodeSelector`.

use std::fmt::{self, Display};

use crate::findings::Findings;
use crate::kubernetes::names::DEPRECATED_LABELS;
use crate::kubernetes::{AffinityTerm, Pod, PodRule};
use crate::message::Quoted;
use crate::settings::Effective;

pub fn check(pod: &Pod<'_>, rules: &Effective<'_>, findings: &mut Findings) {
    let spec = pod.path();
    for (index, constraint) in pod.spread.iter().enumerate() {
        let path = format_args!("{spec}.topologySpreadConstraints[{index}]");
        if let (Some(selector), false) = (&constraint.rule.selector, constraint.rule.works) {
            findings.warning(format_args!(
                "{path}.labelSelector: {} misses this workload's own pods, so it does not spread them; select their labels",
                Quoted(selector)
            ));
        }
        check_rule(&constraint.rule, &path, rules, findings);
    }
    for (field, terms) in [("podAntiAffinity", &pod.anti_affinity), ("podAffinity", &pod.affinity)] {
        for (index, term) in terms.iter().enumerate() {
            let path = fmt::from_fn(|f| write!(f, "{spec}.affinity.{field}.{}", AffinityTerm::path(terms, index)));
            check_rule(&term.rule, &path, rules, findings);
        }
    }
    for (place, key) in pod.nodes.keys() {
        check_key(key, &format_args!("{spec}.{place}"), rules, findings);
    }
}

fn check_rule(rule: &PodRule, path: &dyn Display, rules: &Effective<'_>, findings: &mut Findings) {
    if rule.selector.is_none() {
        findings
            .warning(format_args!("{path}: with no labelSelector it counts no pods; select the pods that it is about"));
    }
    if let Some(key) = &rule.repeated_key {
        findings.warning(format_args!(
            "{path}: {} is in both matchLabelKeys and labelSelector, so the API server may refuse the pods; remove one",
            Quoted(key)
        ));
    }
    check_key(&rule.topology_key, path, rules, findings);
}

/// A cluster whose `zoneKey` is the old label evidently still has it.
fn check_key(key: &str, path: &dyn Display, rules: &Effective<'_>, findings: &mut Findings) {
    if let Some((_, successor)) = DEPRECATED_LABELS.iter().find(|(old, _)| *old == key && key != rules.zone_key) {
        findings.warning(format_args!("{path}: {} is deprecated; use {}", Quoted(key), Quoted(successor)));
    }
}
