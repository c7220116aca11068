//! Judges tolerations by what they tolerate, not by how they are spelt.
//!
//! Reads `tolerations` and the containers' resources, and `tolerations.allow`, `tolerations.deny`
//! and the Namespace's whitelist.

use std::fmt::Arguments;

use crate::findings::Findings;
use crate::kubernetes::{Effect, Pod, Toleration};
use crate::message::{Quoted, examples};
use crate::settings::Effective;

/// Judges the pod's tolerations at these indexes.
pub fn check(pod: &Pod<'_>, indexes: impl Iterator<Item = usize>, rules: &Effective<'_>, findings: &mut Findings) {
    if rules.allowed_tolerations.is_empty() && rules.denied_tolerations.is_none() {
        return;
    }
    let (limits, path) = (Limits::new(pod, rules), pod.path());
    for index in indexes {
        limits.check(&pod.tolerations[index], format_args!("{path}.tolerations[{index}]"), findings);
    }
}

pub struct Limits<'a> {
    pod: &'a Pod<'a>,
    rules: &'a Effective<'a>,
    built_in: Vec<Toleration>,
}

impl<'a> Limits<'a> {
    pub fn new(pod: &'a Pod<'a>, rules: &'a Effective<'a>) -> Self {
        Self { pod, rules, built_in: pod.built_in_tolerations() }
    }

    pub fn check(&self, toleration: &Toleration, path: Arguments<'_>, findings: &mut Findings) {
        let mut granted = self.built_in.iter().chain(self.rules.added_tolerations.iter().copied());
        if granted.any(|entry| entry.covers(toleration)) {
            return;
        }
        let shown = Quoted(toleration);

        if let Some(denied) = self.rules.denied_tolerations
            && let Some(entry) = denied.iter().find(|entry| entry.overlaps(toleration))
        {
            let mend = if entry.covers(toleration) { "remove it" } else { "remove it, or narrow it to other taints" };
            return findings.violation(format_args!(
                "{path}: {shown} tolerates a taint that {} forbids as {}; {mend}",
                denied.setting,
                Quoted(entry)
            ));
        }

        if toleration.effect == Effect::NoSchedule && self.pod.requests_extended(&toleration.key) {
            return;
        }
        let mut lists = self.rules.allowed_tolerations.iter();
        if let Some(allowed) = lists.find(|entries| !entries.iter().any(|entry| entry.covers(toleration))) {
            let instead = std::fmt::from_fn(|f| match allowed.value {
                [] => Ok(()),
                entries => write!(f, ", or keep within {}", examples(entries.iter().map(Quoted))),
            });
            findings
                .violation(format_args!("{path}: {shown} is not covered by {}; remove it{instead}", allowed.setting));
        }
    }
}
