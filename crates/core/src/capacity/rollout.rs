//! Finds a rolling update that could neither add a pod nor remove one.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::estimate::Estimate;
use super::problem::{Neighbours, Problem};
use super::room::limits_replicas;
use super::{DEADLOCK, wording};
use crate::Finding;
use crate::kubernetes::names::TEMPLATE_HASHES;
use crate::kubernetes::{AffinityTerm, Pod, RollingUpdate, TopologyRule};

const DEFAULT_PERCENT: u64 = 25;
/// Of the terms that are compared between two templates.
const MOST_TERMS: usize = 8;

pub struct Rollout<'a> {
    pub strategy: RollingUpdate,
    /// The pod of the template that this request replaces.
    pub replaces: Option<&'a Pod<'a>>,
    /// Whether any of the workload's pods was found, bound or not.
    pub sees_old_pods: bool,
}

impl Rollout<'_> {
    /// Whether it may remove an old pod only once a new one runs.
    fn must_surge(&self, replicas: u64) -> bool {
        let surge = hundredths(self.strategy.max_surge.as_ref(), replicas).div_ceil(100);
        let unavailable = hundredths(self.strategy.max_unavailable.as_ref(), replicas) / 100;
        // If both come to 0, Kubernetes makes maxUnavailable 1.
        unavailable == 0 && surge > 0
    }

    /// Whether this request starts a rollout that needs room for more pods than the replicas.
    pub(super) fn needs_spare_room(&self, replicas: u64) -> bool {
        self.replaces.is_some() && self.sees_old_pods && self.must_surge(replicas)
    }

    /// `steady` is the estimate for the new template on its own.
    pub(super) fn deadlock(&self, steady: &Estimate<'_>) -> Option<Finding> {
        let (pod, replicas) = (steady.problem.pod, steady.problem.of_all);
        if !self.must_surge(replicas) {
            return None;
        }
        let cause = self.under_way(steady.problem).or_else(|| self.to_come(steady))?;
        // The old replicas that are Pending use up as much of maxUnavailable.
        let running = steady.problem.neighbours.leaving.len() as u64;
        let waiting = if self.replaces.is_some() && running > 0 { replicas.saturating_sub(running) } else { 0 };
        let mend = match takes_the_place_of(pod, self.replaces.unwrap_or(pod)) {
            true => format!("set maxUnavailable: {}", waiting + 1),
            false => "set type: Recreate".to_owned(),
        };
        let message = format!(
            "a rolling update would deadlock: maxUnavailable comes to 0, and no new pod fits beside the old ones, \
             as {cause}; {mend}"
        );
        Some(Finding::warning(DEADLOCK, "spec.strategy".to_owned(), message))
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
        // Old pods' terms repel new pods too. Where those pods are seen, the check above has tried them.
        let is_alike = |old: &&Pod<'_>| old.nodes == problem.pod.nodes && old.replicas == problem.pod.replicas;
        let unseen_old = self.replaces.filter(|_| !self.sees_old_pods).filter(is_alike);
        let mut old_terms = unseen_old.map_or(Vec::new(), |old| old.anti_affinity.required.clone());
        old_terms.retain(|term| limits_replicas(&term.rule) && term.rule.selects(&problem.pod.labels));
        if old_terms.is_empty() && steady.room.total > problem.unplaced() {
            return None;
        }
        let mut pod = problem.pod.clone();
        pod.anti_affinity.required.append(&mut old_terms);
        pod.anti_affinity.required.retain(|term| !counts_one_revision(&term.rule));
        // Such a constraint stays, because nodes without its key are no domains of the others.
        for rule in pod.spread.iter_mut().map(|it| &mut it.rule).filter(|rule| counts_one_revision(rule)) {
            (rule.selector, rule.selects_self) = (None, false);
        }
        stuck(&Problem { pod: &pod, replicas: problem.replicas + 1, of_all: problem.of_all + 1, ..*problem })
    }
}

fn counts_one_revision(rule: &TopologyRule) -> bool {
    rule.reads_value_of(&TEMPLATE_HASHES)
}

/// Whether a new pod fits wherever an old one has just left. The controller picks the old pod, so a
/// constraint that counts only new pods may need a place that is still taken.
fn takes_the_place_of(new: &Pod<'_>, old: &Pod<'_>) -> bool {
    let hard = |pod: &Pod<'_>| Vec::from_iter(pod.spread.iter().filter(|it| it.rule.is_hard()).cloned());
    let was_kept = |term: &AffinityTerm| {
        let mut any_revision = term.clone();
        any_revision.rule.selector.iter_mut().for_each(|it| it.retain_keys(|key| !TEMPLATE_HASHES.contains(&key)));
        let mut old_terms = old.anti_affinity.required.iter().take(MOST_TERMS);
        old_terms.any(|it| it.has_same_target(term) || it.has_same_target(&any_revision))
    };
    let spread = hard(new);
    !spread.iter().any(|it| counts_one_revision(&it.rule))
        && spread == hard(old)
        && new.anti_affinity.required.len() <= MOST_TERMS
        && new.anti_affinity.required.iter().all(was_kept)
        && new.affinity.required == old.affinity.required
        && (&new.nodes.selector, &new.nodes.required) == (&old.nodes.selector, &old.nodes.required)
        && new.tolerations == old.tolerations
        && new.demand().is_within(old.demand())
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
