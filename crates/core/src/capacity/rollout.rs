//! Finds a rolling update that could neither add a pod nor remove one.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::estimate::Estimate;
use super::problem::{Neighbours, Problem};
use super::room::limits_replicas;
use super::wording;
use crate::Finding;
use crate::kubernetes::names::TEMPLATE_HASHES;
use crate::kubernetes::{Pod, RollingUpdate, TopologyRule};

const DEFAULT_PERCENT: u64 = 25;

pub struct Rollout<'a> {
    pub strategy: RollingUpdate,
    /// The pod of the template that this request replaces.
    pub replaces: Option<&'a Pod<'a>>,
}

impl Rollout<'_> {
    /// `steady` is the estimate for the new template on its own.
    pub(super) fn deadlock(&self, steady: &Estimate<'_>) -> Option<Finding> {
        let replicas = steady.problem.of_all;
        let surge = hundredths(self.strategy.max_surge.as_ref(), replicas).div_ceil(100);
        let unavailable = hundredths(self.strategy.max_unavailable.as_ref(), replicas) / 100;
        // If both come to 0, Kubernetes makes maxUnavailable 1.
        if unavailable > 0 || surge == 0 {
            return None;
        }
        let cause = self.under_way(steady.problem).or_else(|| self.to_come(steady))?;
        let message = format!(
            "a rolling update would deadlock: maxUnavailable comes to 0, and no new pod fits beside the old ones, \
             as {cause}; set maxUnavailable: 1"
        );
        Some(Finding::warning("rollout-deadlock", "spec.strategy".to_owned(), message))
    }

    /// The first pod of this rollout, among the old pods where they are.
    fn under_way(&self, problem: &Problem<'_>) -> Option<String> {
        let (old, leaving) = (self.replaces?, problem.neighbours.leaving);
        // With more of them than the workload now wants, some go at once.
        if !(1..=problem.of_all).contains(&(leaving.len() as u64)) {
            return None;
        }
        let strangers = [problem.neighbours.strangers, leaving].concat();
        let occupants = Some((leaving, old.demand()));
        let neighbours = Neighbours { strangers: &strangers, leaving: &[], occupants, ..problem.neighbours };
        stuck(&Problem { replicas: 1, of_all: 1, neighbours, ..*problem })
    }

    /// One pod more than the replicas, under the rules that count every revision.
    fn to_come(&self, steady: &Estimate<'_>) -> Option<String> {
        let problem = steady.problem;
        let counts_all_revisions = |rule: &TopologyRule| !rule.reads_value_of(&TEMPLATE_HASHES);
        // Old pods' terms repel new pods too. Where those pods are seen, the check above has tried them.
        let unseen_old = self.replaces.filter(|_| problem.neighbours.leaving.is_empty());
        let old_terms = unseen_old.into_iter().flat_map(|old| &old.anti_affinity.required);
        let old_terms = old_terms.filter(|term| limits_replicas(&term.rule) && term.rule.selects(&problem.pod.labels));
        let old_terms: Vec<_> = old_terms
            .filter(|_| {
                unseen_old.is_some_and(|old| old.nodes == problem.pod.nodes && old.replicas == problem.pod.replicas)
            })
            .collect();
        if old_terms.is_empty() && steady.room.total > problem.unplaced() {
            return None;
        }
        let mut pod = problem.pod.clone();
        pod.anti_affinity.required.extend(old_terms.into_iter().cloned());
        pod.anti_affinity.required.retain(|term| counts_all_revisions(&term.rule));
        pod.spread.retain(|constraint| counts_all_revisions(&constraint.rule));
        stuck(&Problem { pod: &pod, replicas: problem.replicas + 1, of_all: problem.of_all + 1, ..*problem })
    }
}

fn stuck(problem: &Problem<'_>) -> Option<String> {
    let cause = |estimate: &Estimate<'_>| (estimate.shortfall() > 0).then(|| wording::cause_in_a_rollout(estimate));
    problem.is_affordable().then(|| problem.estimate(cause))?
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
