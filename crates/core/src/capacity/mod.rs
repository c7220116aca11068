//! Whether a workload's replicas can all be placed. Pure: a [`Problem`] in, findings out.
//!
//! Every count is an upper bound on what fits, so a shortage may be missed but is never invented.

pub mod advice;
mod crowd;
mod division;
mod estimate;
mod filter;
pub mod fit;
mod mend;
mod pools;
mod problem;
mod rollout;
mod room;
#[cfg(test)]
mod tests;
mod wording;
mod work;

pub use estimate::Estimate;
pub use filter::{Limit, Obstacle, Slot};
pub use mend::{Mend, NewNode};
pub use pools::Pool;
pub use problem::{Neighbours, Pinned, Problem};
pub use rollout::Rollout;
pub use wording::reason;
pub use work::allowance;

use serde::Serialize;

use crate::Finding;
use crate::kubernetes::{Kind, Pod};
use crate::message::counted;
use crate::settings::{Capacity, Sourced};

pub const SHORTAGE: &str = "replicas-pending";
pub const DEADLOCK: &str = "rollout-deadlock";
pub const NOT_CHECKED: &str = "capacity-not-checked";

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shortage {
    pub pending: u64,
    pub replicas: u64,
    /// Whether it would go away with the namespace's other pods.
    pub rests_on_other_pods: bool,
    pub mend: Option<Mend>,
    /// Whether the mend is enough in whatever order the scheduler takes the replicas.
    pub mend_is_enough: bool,
}

/// How the workload came to be checked.
#[derive(Clone, Copy)]
pub enum Occasion<'a> {
    Created,
    /// With its pod and its number of replicas as they were.
    Updated(&'a Pod<'a>, u64),
    /// Through the `scale` subresource, where a refusal would only stall an autoscaler.
    Scaled,
}

/// Whether the nodes and the pods on them decide where this pod goes.
pub fn can_predict(pod: &Pod<'_>) -> bool {
    pod.node_name().is_none() && pod.runtime_class().is_none() && pod.is_scheduled_as_usual() && !pod.is_gated()
}

pub fn check(
    problem: &Problem<'_>,
    occasion: Occasion<'_>,
    rollout: Option<&Rollout<'_>>,
    mode: Sourced<'_, Capacity>,
) -> Option<Finding> {
    if !problem.is_affordable() {
        return Some(too_large(problem.nodes.len(), mode));
    }
    problem.estimate(|estimate| {
        if estimate.shortfall() == 0 {
            return rollout.and_then(|rollout| rollout.deadlock(estimate)).map(|it| it.under(mode.source));
        }
        let shortage = describe(estimate, rollout);
        let is_refused =
            mode.value == Capacity::Deny && !shortage.rests_on_other_pods && is_to_blame(estimate, occasion);
        let path = if matches!(problem.pod.source(), Kind::Job | Kind::CronJob) {
            problem.pod.path("")
        } else {
            "spec.replicas".into()
        };
        let message = wording::headline(estimate, &shortage);
        let finding = match is_refused {
            true => Finding::violation(SHORTAGE, path, format!("{message} ({}: Deny)", mode.source)),
            false => Finding::warning(SHORTAGE, path, message),
        };
        Some(
            Finding { detail: wording::ruled_out(estimate), shortage: Some(Box::new(shortage)), ..finding }
                .under(mode.source),
        )
    })
}

pub fn too_large(nodes: usize, mode: Sourced<'_, Capacity>) -> Finding {
    let nodes = counted(nodes as u64, "node");
    let message = format!("capacity was not checked: there are too many rules, pods or pools to try on {nodes}");
    Finding::warning(NOT_CHECKED, String::new(), message).under(mode.source)
}

fn describe(estimate: &Estimate<'_>, rollout: Option<&Rollout<'_>>) -> Shortage {
    let problem = estimate.problem;
    let alone = Problem { neighbours: Neighbours { strangers: &[], ..problem.neighbours }, ..*problem };
    // A mend makes room for the replicas and no more, which would leave such a rollout stuck.
    let mend = if rollout.is_some_and(|it| it.needs_spare_room(problem.of_all)) { None } else { mend::find(estimate) };
    Shortage {
        pending: estimate.shortfall(),
        replicas: problem.of_all,
        rests_on_other_pods: !problem.neighbours.strangers.is_empty() && alone.shortfall() == 0,
        mend_is_enough: mend.as_ref().is_some_and(|mend| mend.is_enough(estimate)),
        mend,
    }
}

fn is_to_blame(estimate: &Estimate<'_>, occasion: Occasion<'_>) -> bool {
    let (pod, replicas) = match occasion {
        Occasion::Created => return true,
        Occasion::Scaled => return false,
        Occasion::Updated(pod, replicas) => (pod, replicas),
    };
    let old = Problem { pod, replicas, edits: &[], ..*estimate.problem };
    let before = if can_predict(pod) && old.is_affordable() { old.shortfall() } else { 0 };
    // Replicas may still be running on nodes that were cordoned or tainted after they arrived.
    estimate.shortfall() > before && estimate.problem.shortfall_but_for_taints() > 0
}
