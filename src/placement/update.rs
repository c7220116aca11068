//! Judges what an update adds to a Pod. What the Pod already had is left alone, so that an old
//! violation never blocks a finalizer's removal.
//!
//! Reads `tolerations`, `nodeSelector` and `affinity.nodeAffinity`, before and after.

use std::collections::BTreeSet;

use super::{node_conflict, node_keys, toleration_limits};
use crate::findings::Findings;
use crate::kubernetes::Pod;
use crate::settings::Effective;

pub struct PodUpdate<'a> {
    old: &'a Pod<'a>,
    new: &'a Pod<'a>,
    /// Indexes into the new pod's tolerations.
    new_tolerations: Vec<usize>,
}

impl<'a> PodUpdate<'a> {
    /// None if there is nothing to judge.
    pub fn between(old: &'a Pod<'a>, new: &'a Pod<'a>) -> Option<Self> {
        let mut before = BTreeSet::new();
        before.extend(&old.tolerations);
        let new_tolerations: Vec<_> =
            (0..new.tolerations.len()).filter(|&index| !before.contains(&new.tolerations[index])).collect();
        (!new_tolerations.is_empty() || old.nodes != new.nodes).then_some(Self { old, new, new_tolerations })
    }

    pub fn check(&self, rules: &Effective<'_>, findings: &mut Findings) {
        let Self { old, new, .. } = self;
        toleration_limits::check(new, self.new_tolerations.iter().copied(), rules, findings);

        // The API server lets only a gated pod change its node selection, and only narrow it.
        let mut old_keys = BTreeSet::new();
        old_keys.extend(old.nodes.keys().into_iter().map(|(_, key)| key));
        node_keys::check(new, |key| !old_keys.contains(key), rules, findings);

        let alternatives = new.nodes.alternatives();
        if !rules.node_limits.is_empty()
            && node_conflict::exists(&alternatives, rules)
            && !node_conflict::exists(&old.nodes.alternatives(), rules)
        {
            node_conflict::report(new, &alternatives, rules, findings);
        }
    }
}
