//! Where a pod could be, if the pods that now repel it were not there.

use super::Attempt;
use super::company::Company;
use super::sample::Lot;
use super::sort::Detail;
use crate::capacity::problem::Problem;

/// What is taken into account. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Horizon {
    /// What its author and the policy chose: selection, tolerations and affinity.
    Rules,
    Volumes,
    /// Free resources and host ports.
    Room,
}

impl Attempt<'_> {
    /// The indexes of nodes that the pod could have if no other pod repelled it. A zone that has any gives `most` of
    /// them or more, or else all.
    pub fn choices(&self, horizon: Horizon, most: usize) -> Vec<usize> {
        let wanted = self.site.register.sought_by(&self.pod.affinity.required, self.pod.namespace);
        let (company, filter, needs) = (Company::new(&self.pod, &wanted, self.site), self.filter(), self.needs());
        let mut choices = Vec::new();
        for lot in self.sample(&wanted, Detail::Whether) {
            let node = self.node(lot.node);
            let is_mounted = horizon < Horizon::Volumes || self.by_volumes(node).is_none();
            if !is_mounted || self.by_rules(&filter, node).is_some() || company.lacking(node).is_some() {
                continue;
            }
            if horizon < Horizon::Room {
                choices.extend(lot.rest.iter().flat_map(|rest| rest.nodes()).take(most).chain([lot.node]));
            } else {
                choices.extend(needs.met_in(&lot).take(most));
            }
        }
        choices
    }

    /// Of this many such pods, how many would stay Pending even if the cluster were empty.
    pub fn shortfall(&self, replicas: u64) -> u64 {
        let (needs, mut nodes) = (self.needs(), Vec::new());
        for Lot { node, mut rest } in self.sample(&[], Detail::Whether) {
            // With a node of this sort left over whatever they do, more would make no difference.
            let usable = rest.iter().flat_map(|rest| needs.large_enough(rest)).take(replicas as usize + 1);
            let usable: Vec<_> = usable.collect();
            rest.iter_mut().for_each(|rest| rest.leave_out(&usable));
            let other = rest.and_then(|rest| rest.nodes().next());
            nodes.extend(usable.into_iter().chain(other).chain([node]).map(|node| self.node(node).clone()));
        }
        Problem { replicas, of_all: replicas, ..self.problem(&nodes, &[]) }.shortfall()
    }
}
