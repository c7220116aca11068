//! Whether a workload's replicas can all be placed. Pure: nodes and a workload in, findings out.
//!
//! Every count is an upper bound on what fits, so a shortage may be missed but is never invented.

mod census;
mod report;
mod rollout;
mod room;

use crate::admission::Strategy;
use crate::findings::{Findings, LONGEST_WARNING};
use crate::kubernetes::{Effect, Node, Pod, Taint, Toleration};
use crate::message::Quoted;
use crate::settings::{Capacity, Ruled};
use census::Census;
use room::Room;

/// Nodes times the pod's tolerations and node requirements. It keeps the check well inside the host's timeout.
const MOST_COMPARISONS: usize = 4_000_000;

/// A workload whose pod is as it will be after mutation.
pub struct Workload<'a> {
    pub pod: &'a Pod<'a>,
    pub replicas: u32,
    pub rolling_update: Option<Strategy>,
}

/// How the workload came to be checked.
pub enum Change<'a> {
    Created,
    /// With the pod as it was.
    Updated(&'a Pod<'a>),
    /// Through the `scale` subresource, where a refusal would only stall an autoscaler.
    Scaled,
}

/// Whether the nodes alone decide where this pod goes.
pub fn can_predict(pod: &Pod<'_>) -> bool {
    pod.node_name.is_empty() && !pod.placed_by_others
}

pub fn check(
    workload: &Workload<'_>,
    change: &Change<'_>,
    nodes: &[Node<'_>],
    mode: Ruled<'_, Capacity>,
    findings: &mut Findings,
) {
    let pod = workload.pod;
    if !is_affordable(pod, nodes) {
        return findings.warning(format_args!(
            "capacity was not checked: the pod has too many tolerations and node requirements to try on {} nodes",
            nodes.len()
        ));
    }
    let estimate = Estimate::best(pod, nodes, workload.replicas);
    let shortfall = estimate.shortfall(workload.replicas);
    if shortfall > 0 {
        let (headline, detail) = (report::headline(&estimate, workload.replicas), report::ruled_out(&estimate.census));
        let detail_after = detail.as_ref().map(|detail| format!(". {detail}")).unwrap_or_default();
        if mode.value == Capacity::Deny && worsens(workload, shortfall, change, nodes) {
            findings.violation(format_args!("{headline} ({}: Deny){detail_after}", mode.setting));
        } else if let Some(detail) = detail.filter(|_| headline.len() + detail_after.len() > LONGEST_WARNING) {
            findings.warning(format_args!("{headline}"));
            findings.warning(format_args!("{detail}"));
        } else {
            findings.warning(format_args!("{headline}{detail_after}"));
        }
    }
    rollout::check(workload, &estimate.room, findings);
    check_soft_spread(pod, &estimate.census, findings);
}

fn is_affordable(pod: &Pod<'_>, nodes: &[Node<'_>]) -> bool {
    let taints: usize =
        nodes.iter().map(|node| node.repelling_taints().count() + usize::from(node.is_cordoned())).sum();
    let on_labels = nodes.len().saturating_mul(pod.nodes.comparisons() + pod.spread.len());
    on_labels.saturating_add(taints.saturating_mul(pod.tolerations.len())) <= MOST_COMPARISONS
}

/// Whether the request is to blame for the shortfall.
fn worsens(workload: &Workload<'_>, shortfall: u64, change: &Change<'_>, nodes: &[Node<'_>]) -> bool {
    let old = match change {
        Change::Created => return true,
        Change::Scaled => return false,
        Change::Updated(old) => old,
    };
    let old_replicas = old.replicas.filter(|_| can_predict(old) && is_affordable(old, nodes));
    let before = old_replicas.map_or(0, |replicas| Estimate::best(old, nodes, replicas).shortfall(replicas));
    // Replicas may still be running on nodes that were cordoned or tainted after they arrived.
    let anywhere = || Estimate::new(workload.pod, nodes, &|_| true).shortfall(workload.replicas);
    shortfall > before && anywhere() > 0
}

/// Without peer anti-affinity, a soft constraint on a missing key leaves nothing to spread the replicas.
fn check_soft_spread(pod: &Pod<'_>, census: &Census<'_>, findings: &mut Findings) {
    if census.eligible.is_empty() || pod.anti_affinity.iter().any(|term| term.rule.works) {
        return;
    }
    for rule in pod.spread.iter().map(|constraint| &constraint.rule).filter(|rule| rule.works && !rule.hard) {
        if !census.eligible.iter().any(|node| node.labels().has(&rule.topology_key)) {
            findings.warning(format_args!(
                "no eligible node has the label {}, so soft spread on it lets all replicas share one node; \
                 label the nodes, or add pod anti-affinity",
                Quoted(&rule.topology_key)
            ));
        }
    }
}

struct Estimate<'a> {
    census: Census<'a>,
    room: Room<'a>,
}

impl<'a> Estimate<'a> {
    fn new(pod: &'a Pod<'a>, nodes: &'a [Node<'a>], tolerates: &census::Tolerates<'_>) -> Self {
        let census = Census::take(pod, nodes, tolerates);
        Self { room: Room::measure(pod, &census), census }
    }

    /// Optional admission plugins give a pod further tolerations. More nodes usually mean more room,
    /// but a small extra zone can hold back the others, so a shortage must stand either way.
    fn best(pod: &'a Pod<'a>, nodes: &'a [Node<'a>], replicas: u32) -> Self {
        let built_in = pod.built_in_tolerations();
        let tolerated_by =
            |tolerations: &[Toleration], taint: &Taint<'_>| tolerations.iter().any(|each| each.may_tolerate(taint));
        let generous = Self::new(pod, nodes, &|taint| {
            tolerated_by(&pod.tolerations, taint)
                || tolerated_by(&built_in, taint)
                || (*taint.effect == *Effect::NoSchedule.name() && pod.requests_extended(&taint.key))
        });
        if generous.shortfall(replicas) == 0 || !pod.spread.iter().any(|constraint| constraint.honors_taints) {
            return generous;
        }
        let certain: Vec<_> =
            built_in.iter().filter(|each| each.is_failover()).chain(&pod.tolerations).cloned().collect();
        let plain = Self::new(pod, nodes, &|taint| tolerated_by(&certain, taint));
        if plain.room.total > generous.room.total { plain } else { generous }
    }

    fn shortfall(&self, replicas: u32) -> u64 {
        u64::from(replicas).saturating_sub(self.room.total)
    }
}
