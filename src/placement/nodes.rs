//! Keeps a pod inside `nodes.require` and outside `nodes.deny`, and adds `nodes.prefer`.
//!
//! Reads `nodeSelector` and `affinity.nodeAffinity`. Required terms are alternatives, so a limit
//! holds only if it is in every one of them.

use k8s_openapi::api::core::v1::{NodeSelectorTerm, PreferredSchedulingTerm};

use super::{Edits, node_conflict};
use crate::findings::Findings;
use crate::kubernetes::{Alternative, NodeSelection, Place, Pod, Requirement};
use crate::message::Quoted;
use crate::settings::{Effective, Ruled};

/// Terms times limits. More would not fit in an object that the API server accepts.
const MOST_ADDITIONS: usize = 100_000;

pub fn apply(
    pod: &Pod<'_>,
    rules: &Effective<'_>,
    running_on: Option<&NodeSelection<'_>>,
    edits: &mut Edits,
    findings: &mut Findings,
) {
    let stays_as_written = !rules.node_limits.is_empty() && !confine(pod, rules, running_on, edits, findings);
    if rules.mutate && !stays_as_written {
        let wanted = rules.preferred_nodes.iter().filter(|preference| !pod.nodes.prefers_on(&preference.key));
        edits.preferred_nodes.extend(wanted.map(|preference| PreferredSchedulingTerm {
            weight: 100,
            preference: NodeSelectorTerm {
                match_expressions: Some(vec![(&preference.value).into()]),
                match_fields: None,
            },
        }));
    }
}

/// Returns false if the pod's own selection cannot be reconciled with the limits.
fn confine(
    pod: &Pod<'_>,
    rules: &Effective<'_>,
    running_on: Option<&NodeSelection<'_>>,
    edits: &mut Edits,
    findings: &mut Findings,
) -> bool {
    let alternatives = pod.nodes.alternatives();
    if alternatives.len().saturating_mul(rules.node_limits.len()) > MOST_ADDITIONS {
        findings.violation(format_args!(
            "{}.affinity.nodeAffinity: {} terms, each with {} node limits, is over the limit of {MOST_ADDITIONS}; use fewer terms",
            pod.path(),
            alternatives.len(),
            rules.node_limits.len()
        ));
        return false;
    }
    if node_conflict::exists(&alternatives, rules) {
        node_conflict::report(pod, &alternatives, rules, findings);
        return false;
    }

    // Narrowing a running DaemonSet would delete its pods on the other nodes.
    let running_on = running_on.map(NodeSelection::alternatives).unwrap_or_default();
    let mut addable = Vec::new();
    for limit in &rules.node_limits {
        if rules.mutate && running_on.iter().all(|old| implies(old, limit)) {
            addable.push(&limit.value);
        } else if let Some(escape) = alternatives.iter().find(|alternative| !implies(alternative, limit)) {
            report_escape(pod, escape.place, limit, rules.mutate, findings);
        }
    }
    addable.dedup();

    for alternative in &alternatives {
        let missing: Vec<_> =
            addable.iter().filter(|limit| !implies(alternative, limit)).map(|&limit| limit.into()).collect();
        if !missing.is_empty() {
            let index = if let Place::Required(index) = alternative.place { index } else { 0 };
            edits.narrowed_terms.push((index, missing));
        }
    }
    true
}

fn implies(alternative: &Alternative<'_>, limit: &Requirement) -> bool {
    alternative.values(&limit.key).implies(limit)
}

fn report_escape(pod: &Pod<'_>, place: Place, limit: &Ruled<'_, Requirement>, running: bool, findings: &mut Findings) {
    let (path, wanted, setting) = (pod.path(), Quoted(&limit.value), limit.setting);
    let mend = match place {
        _ if running => "adding it would delete running DaemonSet pods, so add it yourself",
        Place::Selector => "add it there or as required node affinity",
        _ => "add it to each term",
    };
    findings.violation(format_args!("{path}.{place}: it does not ensure {wanted}, which {setting} asks for; {mend}"));
}
