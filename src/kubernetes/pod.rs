//! The typed view of a pod: a real one, or a workload's as its controller will create it.

use std::collections::BTreeSet;

use super::names::{self, PREFERRED, REQUIRED};
use super::{AffinityTerm, Effect, Kind, Labels, NodeSelection, PodRule, SpreadConstraint, Toleration, quantity};
use crate::json::Text;

pub struct Pod<'a> {
    /// The kind of object that holds this pod's spec.
    pub source: Kind<'a>,
    pub namespace: &'a str,
    /// Empty until the API server generates it.
    pub name: Text<'a>,
    /// The kind of its controller, with a ReplicaSet traced back to what made it.
    pub owner_kind: Option<Text<'a>>,
    pub labels: Labels<'a>,
    /// How many of these the workload wants, if it says.
    pub replicas: Option<u32>,
    pub long_running: bool,
    pub host_network: bool,
    pub node_name: Text<'a>,
    /// Whether something beyond this spec and the default scheduler has a say in where it goes.
    pub placed_by_others: bool,
    /// Resources of which some container requests or limits more than zero.
    pub resources: BTreeSet<&'a str>,
    pub tolerations: Vec<Toleration>,
    pub nodes: NodeSelection<'a>,
    pub spread: Vec<SpreadConstraint>,
    /// Required terms, then preferred ones.
    pub anti_affinity: Vec<AffinityTerm>,
    pub affinity: Vec<AffinityTerm>,
}

impl Pod<'_> {
    /// The path of the pod's spec in the object, for messages.
    pub fn path(&self) -> String {
        [self.source.template_path(), &["spec"]].concat().join(".")
    }

    /// Every constraint and term that can keep the pod from its peers.
    pub fn separating_rules(&self) -> impl Iterator<Item = &PodRule> {
        let constraints = self.spread.iter().map(|constraint| &constraint.rule);
        constraints.chain(self.anti_affinity.iter().map(|term| &term.rule))
    }

    /// What Kubernetes gives such a pod whatever its author writes.
    pub fn built_in_tolerations(&self) -> Vec<Toleration> {
        let mut keys = vec![names::MEMORY_PRESSURE];
        if self.source == Kind::DaemonSet {
            keys.extend([names::DISK_PRESSURE, names::PID_PRESSURE, names::UNSCHEDULABLE]);
            keys.extend(self.host_network.then_some(names::NETWORK_UNAVAILABLE));
        }
        let failover = [names::NOT_READY, names::UNREACHABLE].map(|key| Toleration::exists(key, Effect::NoExecute));
        keys.into_iter().map(|key| Toleration::exists(key, Effect::NoSchedule)).chain(failover).collect()
    }

    /// Whether the ExtendedResourceToleration plugin lets this pod past `NoSchedule` taints on `key`.
    pub fn requests_extended(&self, key: &str) -> bool {
        self.resources.contains(key) && quantity::is_extended(key)
    }
}

impl AffinityTerm {
    /// The path of `terms[index]` under `podAffinity` or `podAntiAffinity`.
    pub fn path(terms: &[Self], index: usize) -> String {
        match index.checked_sub(terms.partition_point(|term| term.rule.hard)) {
            Some(index) => format!("{PREFERRED}[{index}]"),
            None => format!("{REQUIRED}[{index}]"),
        }
    }
}
