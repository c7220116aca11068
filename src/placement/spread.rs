//! Adds topology spread constraints, and holds hard ones to their skew.
//!
//! Reads `topologySpreadConstraints` and `restartPolicy`, and `spread` and `highAvailability`.

use super::{Edits, Peers};
use crate::findings::Findings;
use crate::kubernetes::{Pod, SpreadConstraint};
use crate::message::Quoted;
use crate::settings::{Effective, Keyed, Setting, SpreadEntry};

pub fn apply(pod: &Pod<'_>, rules: &Effective<'_>, peers: &Peers<'_>, edits: &mut Edits, findings: &mut Findings) {
    if rules.spread_long_running_only && !pod.long_running {
        return;
    }
    for ruled in &rules.spread {
        let (key, entry) = ruled.value;
        if pod.spread.iter().any(|constraint| meets(constraint, key, entry)) {
            continue;
        }
        // The API server refuses a second constraint with the same key and hardness.
        let rival =
            pod.spread.iter().position(|each| each.rule.topology_key == key && each.rule.hard == entry.is_hard());
        match rival {
            Some(index) if entry.is_hard() => report_rival(pod, index, ruled, findings),
            _ if !rules.mutate => require_separation(pod, key, entry.is_hard(), ruled.setting, findings),
            Some(_) => {}
            None => edits.spread.extend(peers.selector().map(|peers| entry.to_constraint(key, peers))),
        }
    }
}

/// A soft entry yields to any working constraint. A hard one does not yield.
fn meets(constraint: &SpreadConstraint, key: &str, entry: &SpreadEntry) -> bool {
    constraint.rule.works_on(key)
        && (!entry.is_hard() || (constraint.rule.hard && constraint.max_skew <= entry.max_skew()))
}

fn report_rival(pod: &Pod<'_>, index: usize, ruled: &Keyed<'_, SpreadEntry>, findings: &mut Findings) {
    let ((key, entry), setting, rival) = (ruled.value, ruled.setting, &pod.spread[index]);
    let (path, key, most) =
        (format!("{}.topologySpreadConstraints[{index}]", pod.path()), Quoted(key), entry.max_skew());
    if rival.rule.works {
        findings.violation(format_args!(
            "{path}.maxSkew: {} on {key} is looser than {setting} allows; lower it to {most}",
            rival.max_skew
        ));
    } else {
        findings.violation(format_args!(
            "{path}.labelSelector: it does not select this pod, so it cannot give the hard spread on {key} that \
             {setting} asks for; select the pod's own labels"
        ));
    }
}

/// Under `mutate: false`, a workload with several replicas must keep them apart by either mechanism.
pub fn require_separation(pod: &Pod<'_>, key: &str, hard: bool, setting: Setting<'_>, findings: &mut Findings) {
    let Some(replicas @ 2..) = pod.replicas else { return };
    if pod.separating_rules().any(|rule| rule.works_on(key) && (rule.hard || !hard)) {
        return;
    }
    let wanted = match hard {
        true => "a DoNotSchedule spread constraint or a required anti-affinity term",
        false => "a spread constraint or an anti-affinity term",
    };
    findings.violation(format_args!(
        "{}: {replicas} replicas are not spread over {} as {setting} asks; add {wanted} that selects them",
        pod.path(),
        Quoted(key)
    ));
}
