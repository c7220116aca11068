//! The nodes that an autoscaler may add.

use std::collections::BTreeSet;

use super::room::UNLIMITED;
use crate::kubernetes::names::HOSTNAME;
use crate::kubernetes::{Alternative, LabelValues, Node, NodePool, Operator, Pod, Requirement};
use crate::settings::PoolEntry;

/// Of the combinations of topology values in one pool. Past it, a key is taken to have any value.
const MOST_SORTS: usize = 64;

/// The domains of labels that an autoscaler or its cloud gives a node without being told to.
const PROVIDED: [&str; 7] =
    ["kubernetes.io", "k8s.io", "k8s.aws", "amazonaws.com", "azure.com", "google.com", "gke.io"];
const NEVER_PROVIDED: [&str; 2] = ["node-role.kubernetes.io", "node-restriction.kubernetes.io"];

#[derive(Clone)]
pub struct Pool<'a> {
    pub name: &'a str,
    pub max_nodes: Option<u32>,
    /// How many nodes it may add.
    pub spare: u64,
    members: u64,
    requirements: Vec<Requirement>,
    /// Its taints and size.
    blank: Node<'a>,
    /// One of its nodes, whose other labels a new one may have too.
    example: Option<&'a Node<'a>>,
}

impl<'a> Pool<'a> {
    pub fn from_settings(entry: &'a PoolEntry, nodes: &'a [Node<'a>]) -> Self {
        let listed = |(key, values): (&str, &[String])| Requirement {
            key: key.into(),
            operator: Operator::In,
            values: values.into(),
        };
        let requirements: Vec<_> = entry.labels().map(listed).collect();
        let is_member = |node: &&Node<'_>| requirements.iter().all(|each| each.holds(node.labels.get(&each.key)));
        let members = || nodes.iter().filter(is_member);
        let count = members().count() as u64;
        let allocatable = entry.allocatable.iter().flatten().map(|(name, amount)| (name.as_str().into(), *amount));
        Self {
            name: entry.name(),
            max_nodes: entry.max_nodes,
            spare: entry.max_nodes.map_or(UNLIMITED, |most| u64::from(most).saturating_sub(count)),
            members: count,
            blank: Node { taints: entry.taints(), allocatable: allocatable.collect(), ..Node::default() },
            example: members().next(),
            requirements,
        }
    }

    pub fn from_karpenter(pool: &'a NodePool<'a>) -> Self {
        Self {
            name: &pool.name,
            max_nodes: None,
            spare: if pool.is_broken { 0 } else { UNLIMITED },
            members: 0,
            requirements: pool.requirements.clone(),
            blank: Node { taints: pool.taints.clone(), ..Node::default() },
            example: None,
        }
    }

    pub(super) fn nodes_at_most(&self) -> u64 {
        self.members.saturating_add(self.spare)
    }

    pub(super) fn lookups(&self, pod: &Pod<'_>) -> usize {
        let own: usize = self.requirements.iter().map(|each| 1 + each.values.len()).sum();
        (1 + pod.nodes.lookups() + pod.separating_rules().count()).saturating_mul(4 + own) + pod.tolerations.len()
    }

    /// A node of each sort that meets the pod's selection, labelled with those topology keys whose value is known.
    pub(super) fn sorts(&self, pod: &Pod<'_>) -> Vec<Node<'a>> {
        let alternatives: Vec<_> = pod.nodes.alternatives().into_iter().filter(|each| self.can_meet(each)).collect();
        let mut sorts = Vec::from_iter((!alternatives.is_empty()).then(|| self.blank.clone()));
        let needed: BTreeSet<_> =
            pod.spread.iter().filter(|it| it.rule.is_hard()).map(|it| &*it.rule.topology_key).collect();
        let keys: BTreeSet<_> =
            pod.separating_rules().filter(|rule| rule.is_hard()).map(|rule| &*rule.topology_key).collect();
        for key in keys.into_iter().filter(|key| *key != HOSTNAME) {
            if needed.contains(key) && !self.may_have(key) {
                return Vec::new();
            }
            let listed: Option<Vec<_>> = alternatives.iter().map(|each| self.values(each, key).listed()).collect();
            let values: BTreeSet<_> = listed.into_iter().flatten().flatten().collect();
            if (1..=MOST_SORTS).contains(&(values.len() * sorts.len())) {
                let with = |sort: &Node<'a>, value: &str| {
                    let mut node = sort.clone();
                    node.labels.insert(key.to_owned(), value.to_owned());
                    node
                };
                sorts = sorts.iter().flat_map(|sort| values.iter().map(|value| with(sort, value))).collect();
            }
        }
        for (index, sort) in sorts.iter_mut().enumerate() {
            sort.labels.insert(HOSTNAME, format!("a new node of {} ({index})", self.name));
        }
        sorts
    }

    fn can_meet(&self, alternative: &Alternative<'_>) -> bool {
        let meets = |key: &str| match self.values(alternative, key) {
            values if key == HOSTNAME => values.listed().is_none(),
            values if self.may_have(key) => !values.is_empty(),
            values => values.may_be_absent(),
        };
        alternative.name_requirements.iter().all(|each| each.operator != Operator::In) && alternative.keys().all(meets)
    }

    fn values<'s>(&'s self, alternative: &Alternative<'s>, key: &str) -> LabelValues<'s> {
        self.requirements.iter().filter(|each| each.key == key).fold(alternative.values(key), LabelValues::narrowed)
    }

    fn may_have(&self, key: &str) -> bool {
        let domain = key.split_once('/').map_or("", |(domain, _)| domain);
        let is_in =
            |known: &&str| domain.strip_suffix(known).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        let is_provided =
            PROVIDED.iter().any(is_in) || domain.starts_with("karpenter.") || domain.starts_with("topology.");
        self.requirements.iter().any(|each| each.key == key)
            || self.example.is_some_and(|node| node.labels.has(key))
            || (is_provided && !NEVER_PROVIDED.iter().any(is_in))
    }
}
