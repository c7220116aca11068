//! Finds a rolling update that could neither add a pod nor remove one.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::Workload;
use super::report::noun;
use super::room::{Room, limits_replicas};
use crate::findings::Findings;
use crate::kubernetes::names::DEPLOYMENT_HASH;
use crate::message::Quoted;

const DEFAULT_PERCENT: u64 = 25;

pub fn check(workload: &Workload<'_>, room: &Room<'_>, findings: &mut Findings) {
    let Some(strategy) = &workload.rolling_update else { return };
    let replicas = u64::from(workload.replicas);
    let surge = hundredths(strategy.max_surge.as_ref(), replicas).div_ceil(100);
    let unavailable = hundredths(strategy.max_unavailable.as_ref(), replicas) / 100;
    // If both come to 0, Kubernetes makes maxUnavailable 1.
    if unavailable > 0 || surge == 0 {
        return;
    }
    let counts_all_revisions = |key: &str| {
        let mut rules = workload.pod.anti_affinity.iter().map(|term| &term.rule);
        rules.any(|rule| rule.topology_key == key && limits_replicas(rule) && !rule.reads_value_of(&[DEPLOYMENT_HASH]))
    };
    let placed = replicas.min(room.total);
    let full = room
        .divisions
        .iter()
        .filter(|division| division.one_each().is_some_and(|domains| (1..=placed).contains(&domains)));
    if let Some(key) = full.map(|division| &division.rule.topology_key).find(|key| counts_all_revisions(key)) {
        findings.warning(format_args!(
            "spec.strategy: a rolling update would deadlock: required anti-affinity on {} fills every {} and \
             maxUnavailable comes to 0; set maxUnavailable: 1, or add matchLabelKeys: [{DEPLOYMENT_HASH}]",
            Quoted(key),
            noun(key)
        ));
    }
}

/// A count or a percentage of the replicas, in hundredths of a pod.
fn hundredths(bound: Option<&IntOrString>, replicas: u64) -> u64 {
    match bound {
        Some(IntOrString::Int(count)) => u64::from(count.unsigned_abs()) * 100,
        Some(IntOrString::String(percent)) => {
            percent.trim_end_matches('%').parse::<u32>().map_or(0, u64::from) * replicas
        }
        None => DEFAULT_PERCENT * replicas,
    }
}
