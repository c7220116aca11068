//! The rules, one to a file. Each reads a pod and its settings, and gives findings or edits.

mod anti_affinity;
mod companions;
mod draft;
mod first_replicas;
pub mod high_availability;
mod lint;
mod node_conflict;
mod node_keys;
mod node_label;
mod node_name;
mod nodes;
mod operators;
pub mod peers;
pub(crate) mod pod_update;
pub(crate) mod reapply;
mod runtime_class;
pub mod scale_down;
mod spread;
mod stale;
mod toleration_limits;
mod tolerations;
mod weakened;

pub use draft::Placed;

use crate::Cluster;
use crate::kubernetes::{Kind, Pod};
use crate::settings::EffectiveSettings;
use draft::Draft;
use peers::Peers;

/// What a rule knows about the request, beyond the pod and its settings.
#[derive(Clone, Copy)]
pub struct Circumstances<'a> {
    pub cluster: &'a dyn Cluster,
    /// A stored object, replayed by the audit scanner.
    pub audit: bool,
    /// The pod of a DaemonSet's stored template, if this is an update to it.
    pub running: Option<&'a Pod<'a>>,
}

/// Judges a new pod or template, and adds to it what is missing.
pub fn place<'a>(pod: Pod<'a>, settings: &EffectiveSettings<'_>, circumstances: Circumstances<'_>) -> Placed<'a> {
    let mut draft = Draft::new(pod, settings);
    if settings.mutate {
        stale::drop_rules(&mut draft);
    }
    let lints = if draft.pod.source() == Kind::Pod { Vec::new() } else { lint::check(&draft.pod, settings) };

    draft.report(toleration_limits::check(&draft.pod, 0..draft.pod.tolerations.len(), settings));
    let bad_keys = node_keys::check(&draft.pod, |_| true, settings);
    if settings.mutate {
        tolerations::add(&mut draft);
    }
    draft.report(node_label::check(&draft.pod, settings));
    let class = runtime_class::of(&mut draft, circumstances.cluster);
    nodes::apply(&mut draft, circumstances.running, class.as_ref().map(|class| &class.node_selector));
    draft.report(bad_keys);
    draft.report(class.iter().flat_map(|class| runtime_class::check(class, &draft.pod, settings)).collect::<Vec<_>>());
    if !(circumstances.audit && draft.pod.source() == Kind::Pod) {
        draft.report(node_name::check(&draft.pod, settings));
    }

    // A DaemonSet already has one pod on each node.
    if draft.pod.source() != Kind::DaemonSet {
        let peers = Peers::new(circumstances.cluster);
        let added = spread::apply(&mut draft, &peers, circumstances);
        let by_default = high_availability::apply(&mut draft, &peers, circumstances);
        anti_affinity::apply(&mut draft, &peers, circumstances);
        companions::add(&mut draft, &peers, by_default.or(added));
        draft.report(peers.missed(&draft.pod, settings));
        draft.report(weakened::check(settings));
        first_replicas::mark(&mut draft);
    }
    draft.report(lints);
    draft.finish(circumstances.running)
}
