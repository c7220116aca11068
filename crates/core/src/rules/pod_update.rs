//! Judges what an update adds to a Pod. What the Pod already had is left alone, so that an old
//! violation never blocks a finalizer's removal.
//!
//! Reads `tolerations`, `nodeSelector` and `affinity.nodeAffinity`, before and after.

use std::collections::BTreeSet;

use super::{node_conflict, node_keys, toleration_limits};
use crate::Finding;
use crate::kubernetes::Pod;
use crate::settings::EffectiveSettings;

/// Whether there is anything to judge.
pub fn adds_anything(old: &Pod<'_>, new: &Pod<'_>) -> bool {
    old.nodes != new.nodes || new_tolerations(old, new).next().is_some()
}

pub fn check(old: &Pod<'_>, new: &Pod<'_>, settings: &EffectiveSettings<'_>) -> Vec<Finding> {
    let mut findings = toleration_limits::check(new, new_tolerations(old, new), settings);

    // The API server lets only a gated pod change its node selection, and only narrow it.
    let old_keys: BTreeSet<_> = old.nodes.keys().into_iter().map(|(_, key)| key).collect();
    findings.extend(node_keys::check(new, |key| !old_keys.contains(key), settings));

    let alternatives = new.nodes.alternatives();
    if !settings.node_limits.is_empty()
        && node_conflict::exists(&alternatives, settings)
        && !node_conflict::exists(&old.nodes.alternatives(), settings)
    {
        findings.extend(node_conflict::report(new, &alternatives, settings));
    }
    findings
}

/// Indexes into the new pod's tolerations.
fn new_tolerations(old: &Pod<'_>, new: &Pod<'_>) -> impl Iterator<Item = usize> {
    let before: BTreeSet<_> = old.tolerations.iter().collect();
    (0..new.tolerations.len()).filter(move |&index| !before.contains(&new.tolerations[index]))
}
