//! The rules. Each is pure: a pod and its settings in, edits and findings out.

mod anti_affinity;
mod edits;
mod lint;
mod node_conflict;
mod node_keys;
mod node_name;
mod nodes;
mod peers;
mod spread;
mod toleration_limits;
mod tolerations;
mod update;

pub use edits::Edits;
pub use update::PodUpdate;

use crate::findings::Findings;
use crate::kubernetes::{Kind, NodeSelection, Pod};
use crate::settings::Effective;
use peers::Peers;

/// What a rule knows about the request, beyond the pod.
#[derive(Clone, Copy, Default)]
pub struct Occasion<'a> {
    /// A stored object, replayed by the audit scanner.
    pub audit: bool,
    /// Where a DaemonSet's pods run now, if this is an update to it.
    pub running_on: Option<&'a NodeSelection<'a>>,
}

/// Judges a new pod or template, and says what to add to it.
pub fn place(pod: &Pod<'_>, rules: &Effective<'_>, occasion: Occasion<'_>, findings: &mut Findings) -> Edits {
    let mut edits = Edits::default();

    toleration_limits::check(pod, 0..pod.tolerations.len(), rules, findings);
    if rules.mutate {
        tolerations::add(pod, rules, &mut edits, findings);
    }

    nodes::apply(pod, rules, occasion.running_on, &mut edits, findings);
    node_keys::check(pod, |_| true, rules, findings);
    node_name::check(pod, rules, occasion.audit, findings);

    // A DaemonSet already has one pod on each node.
    if pod.source != Kind::DaemonSet {
        let peers = Peers::new(pod, rules);
        spread::apply(pod, rules, &peers, &mut edits, findings);
        anti_affinity::apply(pod, rules, &peers, &mut edits, findings);
        peers.warn_if_missed(findings);
    }

    if pod.source != Kind::Pod {
        lint::check(pod, rules, findings);
    }
    edits
}
