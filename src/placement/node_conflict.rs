//! Finds a node selection that no node within the limits could meet, which would leave the pod Pending.
//!
//! Reads `nodeSelector` and required node affinity, and `nodes.require` and `nodes.deny`.

use crate::findings::Findings;
use crate::kubernetes::{Alternative, LabelValues, Place, Pod, Requirement};
use crate::message::{Quoted, examples};
use crate::settings::{Effective, Ruled};

type Limits<'a> = [Ruled<'a, Requirement>];

pub fn exists(alternatives: &[Alternative<'_>], rules: &Effective<'_>) -> bool {
    alternatives.iter().all(|alternative| by_key(rules).any(|limits| clash(alternative.values(&limits[0].key), limits)))
}

pub fn report(pod: &Pod<'_>, alternatives: &[Alternative<'_>], rules: &Effective<'_>, findings: &mut Findings) {
    let path = pod.path();
    if let (None, Some(limit)) = (alternatives.first(), rules.node_limits.first()) {
        return findings.violation(format_args!(
            "{path}.affinity.nodeAffinity: no node could meet any required term, so none meets {}; mend or remove the terms",
            limit.setting
        ));
    }
    for limits in by_key(rules) {
        let key = &limits[0].key;
        let named = examples(limits.iter().map(|limit| format!("{} from {}", Quoted(&limit.value), limit.setting)));
        let mut conflict = |place: Place, selected: &[Requirement]| {
            let selected = examples(selected.iter().map(Quoted));
            findings.violation(format_args!(
                "{path}.{place}: {selected} conflicts with {named}; select allowed nodes, or remove it"
            ));
        };
        if clash(LabelValues::any(), limits) {
            findings
                .violation(format_args!("{path}: no node can meet {named}; ask the policy's operator to change one"));
        } else if let Some(value) =
            pod.nodes.selector.get(key).filter(|value| clash(LabelValues::exactly(value), limits))
        {
            conflict(Place::Selector, &[Requirement::equals(key, value)]);
        } else {
            for term in alternatives.iter().filter(|term| clash(term.values(key), limits)) {
                conflict(term.place, term.requirements_on(key));
            }
        }
    }
}

fn by_key<'a>(rules: &'a Effective<'a>) -> impl Iterator<Item = &'a Limits<'a>> {
    rules.node_limits.chunk_by(|left, right| left.key == right.key)
}

fn clash<'a>(values: LabelValues<'a>, limits: &'a Limits<'a>) -> bool {
    limits.iter().fold(values, |values, limit| values.narrowed(limit)).is_empty()
}
