//! Keeps the check well inside the host's timeout. Work is counted in label lookups, which most of it is.

use super::problem::Problem;
use super::room::MOST_RULES;
use crate::kubernetes::{NodeSelection, TopologyRule};

/// For one estimate. A check makes a handful.
const MOST_LOOKUPS: usize = 400_000;
/// For one estimate of one of several kinds of replica.
const MOST_FOR_A_KIND: usize = MOST_LOOKUPS / 4;

/// The most that may be spent on `replicas` of a workload's `of_all`.
pub fn allowance(replicas: u64, of_all: u64) -> usize {
    if replicas == of_all { MOST_LOOKUPS } else { MOST_FOR_A_KIND }
}

impl Problem<'_> {
    pub fn is_affordable(&self) -> bool {
        self.filtering().saturating_add(self.measuring()) <= allowance(self.replicas, self.of_all)
    }

    /// To find what each node has room for.
    fn filtering(&self) -> usize {
        let (pod, requests) = (self.pod, self.pod.demand().requests.len());
        let (mut taints, mut resources) = (0_usize, 0_usize);
        for node in self.nodes {
            taints += node.taints.len() + usize::from(node.cordoned);
            resources += node.allocatable.len();
        }
        sum([
            self.nodes.len().saturating_mul(1 + pod.nodes.lookups() + 2 * self.hard_rules().count() + requests / 4),
            taints.saturating_mul(1 + pod.tolerations.len()) / 4,
            resources.saturating_mul(1 + requests) / 16,
            sum(self.neighbours.strangers.iter().map(|other| other.affinity_size() / 16)),
            sum(self.pools.iter().map(|pool| pool.lookups(pod, self.most_sorts()))),
        ])
    }

    /// To apply the rules between nodes.
    pub(super) fn measuring(&self) -> usize {
        let slots = self.nodes.len() + self.pools.len() * self.most_sorts();
        let rules = self.hard_rules().count().min(MOST_RULES);
        let conditions = sum(self.hard_rules().flat_map(|rule| &rule.selector).map(|selector| 1 + selector.lookups()));
        let volumes = sum(self.pinned.iter().flat_map(|group| &group.volumes).map(NodeSelection::lookups));
        sum([
            slots.saturating_mul(1 + rules * (2 + rules) + volumes + self.pinned.len() * rules / 2),
            (self.neighbours.strangers.len() + self.neighbours.leaving.len()).saturating_mul(conditions),
            self.neighbours.placed.len() * rules,
        ])
    }

    fn hard_rules(&self) -> impl Iterator<Item = &TopologyRule> {
        let rules = self.pod.separating_rules().chain(self.pod.affinity.iter().map(|term| &term.rule));
        rules.filter(|rule| rule.is_hard())
    }
}

fn sum(parts: impl IntoIterator<Item = usize>) -> usize {
    parts.into_iter().fold(0, usize::saturating_add)
}
