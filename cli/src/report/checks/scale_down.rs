//! A ReplicaSet whose next scale-down would take a pod from the wrong zone.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use k8s_openapi::jiff::Timestamp;
use pod_placement_core::capacity::fit::Horizon;
use pod_placement_core::kubernetes::names::DELETION_COST;
use pod_placement_core::message::Quoted;

use super::Case;
use super::spread::{Level, Seating};
use crate::report::model::{Code, Finding, Mend};
use crate::report::workload::Replica;

pub fn check(case: &Case<'_>) -> Result<Option<Finding>> {
    let (replicas, layout) = (&case.workload.replicas, case.layout);
    let controller = &replicas[0].manifest.controller;
    let is_one_replica_set = controller.as_ref().is_some_and(|owner| owner.kind == "ReplicaSet")
        && replicas.iter().all(|each| each.manifest.controller == *controller);
    let (in_fullest, zones) = (layout.replicas - layout.left_after_zone, case.survey.zones.len());
    // An unbound pod goes first, and does no harm.
    if !is_one_replica_set
        || layout.replicas < replicas.len()
        || in_fullest <= (layout.replicas - 1).div_ceil(zones.max(1))
    {
        return Ok(None);
    }
    let (Some(mut seating), Some(victim)) = (Seating::new(case, Level::Zone)?, first_to_go(replicas)) else {
        return Ok(None);
    };
    seating.seats.retain(|seat| seat.replica.name() != victim.name());
    if !seating.is_crowded(Horizon::Rules) {
        return Ok(None);
    }
    let (zone, count) = seating.fullest();
    let in_zone = seating.seats.iter().filter(|seat| seat.domain == zone).map(|seat| seat.replica);
    let better = in_zone.min_by_key(|replica| cost(replica));
    let message = format!(
        "a scale-down would take {} next, and leave {count} of {} replicas in the zone {}",
        Quoted(victim.name()),
        layout.replicas - 1,
        Quoted(zone)
    );
    let mend = Mend {
        advice: "lower the deletion cost of a pod in that zone; keepSpread does that for new pods".to_owned(),
        command: better.and_then(|replica| case.kubectl.set_cost(replica, cost(victim) - 1)),
    };
    Ok(Some(Finding { code: Code::ScaleDown, message, mend }))
}

fn cost(replica: &Replica<'_>) -> i64 {
    replica.resident.pod.annotations().get(DELETION_COST).and_then(|cost| cost.parse::<i32>().ok()).unwrap_or(0).into()
}

/// In the ReplicaSet controller's order: the lowest cost, the most crowded node, the youngest on a logarithmic
/// scale, and then the lowest uid. None while a pod is not Ready, since that one would go first.
fn first_to_go<'a>(replicas: &[&'a Replica<'a>]) -> Option<&'a Replica<'a>> {
    let mut on_node = BTreeMap::new();
    replicas.iter().for_each(|each| *on_node.entry(each.resident.pod.node_name()).or_insert(0) += 1);
    let now = Timestamp::now().as_nanosecond();
    let order = |&replica: &&'a Replica<'a>| {
        let ready = replica.conditions().into_iter().find(|it| it.type_ == "Ready" && it.status == "True")?;
        let age = (now - ready.last_transition_time?.0.as_nanosecond()).checked_ilog2();
        Some(((cost(replica), Reverse(on_node[&replica.resident.pod.node_name()]), age, replica.uid()), replica))
    };
    let ordered: Vec<_> = replicas.iter().map(order).collect::<Option<_>>()?;
    ordered.into_iter().min_by(|left, right| left.0.cmp(&right.0)).map(|(_, replica)| replica)
}
