//! Finds a node selection that no node within the limits could meet, which would leave the pod Pending.
//!
//! Reads `nodeSelector` and required node affinity, and `nodes.require` and `nodes.deny`.

use crate::Finding;
use crate::kubernetes::{Alternative, LabelValues, Place, Pod, Requirement};
use crate::message::{Quoted, examples};
use crate::settings::{EffectiveSettings, Sourced};

const CODE: &str = "node-conflict";

type OnOneKey<'a> = [Sourced<'a, Requirement>];

pub fn exists(alternatives: &[Alternative<'_>], settings: &EffectiveSettings<'_>) -> bool {
    let clashes = |it: &Alternative<'_>| settings.node_limits_by_key().any(|on| clash(it.values(&on[0].key), on));
    alternatives.iter().all(clashes)
}

pub fn report(pod: &Pod<'_>, alternatives: &[Alternative<'_>], settings: &EffectiveSettings<'_>) -> Vec<Finding> {
    if let (None, Some(limit)) = (alternatives.first(), settings.node_limits.first()) {
        let message =
            format!("no node could meet any required term, so none meets {}; mend or remove the terms", limit.source);
        return vec![Finding::violation(CODE, pod.path("affinity.nodeAffinity"), message).under(limit.source)];
    }
    let mut findings = Vec::new();
    for limits in settings.node_limits_by_key() {
        let key = &limits[0].key;
        if clash(LabelValues::any(), limits) {
            let message = format!("no node can meet {}; ask the policy's operator to change one", named(limits));
            findings.push(Finding::violation("limits-conflict", pod.path(""), message).under(limits[0].source));
        } else if let Some(value) =
            pod.nodes.selector.get(key).filter(|value| clash(LabelValues::exactly(value), limits))
        {
            findings.push(conflict(pod.path(Place::Selector), &[&Requirement::equals(key, value)], limits));
        } else {
            for term in alternatives.iter().filter(|term| clash(term.values(key), limits)) {
                let selected: Vec<_> = term.requirements.iter().filter(|each| each.key == *key).collect();
                findings.push(conflict(pod.path(term.place), &selected, limits));
            }
        }
    }
    findings
}

pub fn conflict(path: String, selected: &[&Requirement], limits: &OnOneKey<'_>) -> Finding {
    let selected = examples(selected.iter().map(Quoted));
    let message = format!("{selected} conflicts with {}; select allowed nodes, or remove it", named(limits));
    Finding::violation(CODE, path, message).under(limits[0].source)
}

fn named(limits: &OnOneKey<'_>) -> String {
    examples(limits.iter().map(|limit| format!("{} from {}", Quoted(&limit.value), limit.source)))
}

pub fn clash<'a>(values: LabelValues<'a>, limits: &'a OnOneKey<'a>) -> bool {
    limits.iter().fold(values, |values, limit| values.narrowed(limit)).is_empty()
}
