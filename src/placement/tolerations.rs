//! Adds tolerations.
//!
//! Reads `tolerations`, and `tolerations.add` and the Namespace's defaults.

use super::Edits;
use super::toleration_limits::Limits;
use crate::findings::Findings;
use crate::kubernetes::{Kind, Pod, Toleration};
use crate::settings::Effective;

pub fn add(pod: &Pod<'_>, rules: &Effective<'_>, edits: &mut Edits, findings: &mut Findings) {
    let from_settings = rules.added_tolerations.len();
    let all: Vec<_> = rules.added_tolerations.iter().copied().chain(rules.default_tolerations.value).collect();
    if all.is_empty() {
        return;
    }
    let entries = || all.iter().copied().enumerate().filter(|&(index, entry)| !is_superseded(entry, &all[index + 1..]));

    // The API server adds its own tolerations only to Pods, so in a DaemonSet's template they are the author's.
    let mut own = pod.tolerations.clone();
    for (_, entry) in entries().filter(|(_, entry)| entry.is_failover() && pod.source != Kind::DaemonSet) {
        for (index, toleration) in own.iter_mut().enumerate() {
            if toleration.is_api_server_default() && toleration.key == entry.key && toleration.seconds != entry.seconds
            {
                toleration.seconds = entry.seconds;
                edits.failover_seconds.push((index, entry.seconds));
            }
        }
    }

    for (index, entry) in entries() {
        if own.iter().chain(&edits.tolerations).any(|toleration| toleration.covers(entry)) {
            continue;
        }
        // Whoever can annotate a Namespace must not be able to lift a limit.
        if let Some(position) = index.checked_sub(from_settings) {
            let source = format_args!("{}[{position}]", rules.default_tolerations.setting);
            Limits::new(pod, rules).check(entry, source, findings);
        }
        edits.tolerations.push(entry.clone());
    }
}

/// The last word on how long to tolerate a taint wins.
fn is_superseded(entry: &Toleration, later: &[&Toleration]) -> bool {
    later.iter().any(|other| {
        let same_taints =
            entry.operator == other.operator && entry.value == other.value && entry.effect == other.effect;
        entry.key == other.key && (same_taints || (entry.is_failover() && other.is_failover()))
    })
}
