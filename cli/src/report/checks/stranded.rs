//! Replacement pods that no node would take.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use pod_placement_core::capacity::{self, fit::Attempt};
use pod_placement_core::edit::RuleAt;
use pod_placement_core::kubernetes::{Node, Pod, Strength};

use crate::explain::{Diagnosis, Length};
use crate::report::outlook::Drift;
use crate::report::survey::Survey;
use crate::report::workload::Replica;

pub enum Stranded {
    /// One replacement, beside the pods that are running.
    One(Diagnosis),
    /// This many, once all are replaced.
    Some(u64),
}

impl Stranded {
    /// `successor` would replace each of the replicas, and has the `gained` rules that they lack.
    pub fn among(
        replicas: &[&Replica<'_>],
        successor: &Pod<'_>,
        gained: &[Drift],
        survey: &Survey<'_>,
    ) -> Option<Self> {
        if !capacity::can_predict(successor) {
            return None;
        }
        let gains_hard_rule = gained.iter().any(|drift| is_hard(drift.at, successor));
        // Of those with like volumes the most crowded stands for all.
        let mut tried = BTreeSet::new();
        for (replica, node) in most_crowded_first(replicas, survey) {
            let mounts = survey.volumes(replica).mounts;
            let attempt = Attempt::new(&survey.site, successor.clone(), &mounts).replacing(&replica.resident);
            let keeps_its_place = !gains_hard_rule && attempt.suits(node);
            let volumes = || format!("{:?}", Vec::from_iter(mounts.iter().map(|mount| &mount.nodes)));
            if !keeps_its_place && tried.insert(volumes()) && attempt.open_node().is_none() {
                return Some(Self::One(Diagnosis::new(&attempt, Length::Brief)));
            }
        }
        let shortfall = || Attempt::new(&survey.site, successor.clone(), &[]).shortfall(replicas.len() as u64);
        (gains_hard_rule && replicas.len() > 1).then(shortfall).filter(|&count| count > 0).map(Self::Some)
    }
}

fn most_crowded_first<'a>(replicas: &[&'a Replica<'a>], survey: &Survey<'a>) -> Vec<(&'a Replica<'a>, &'a Node<'a>)> {
    let mut bound: Vec<_> =
        replicas.iter().filter_map(|&it| Some((it, survey.site.node_of(&it.resident.pod)?))).collect();
    let mut in_zone = vec![0; survey.zones.len()];
    bound.iter().filter_map(|(_, node)| survey.zone_of(node)).for_each(|zone| in_zone[zone] += 1);
    bound.sort_by_cached_key(|(_, node)| Reverse(survey.zone_of(node).map(|zone| in_zone[zone])));
    bound
}

/// Of the rules between pods. Whether a node meets the others is plain from the node.
fn is_hard(at: RuleAt, pod: &Pod<'_>) -> bool {
    match at {
        RuleAt::Spread(index) => pod.spread[index].rule.is_hard(),
        at => matches!(at, RuleAt::AntiAffinity(Strength::Required, _)),
    }
}
