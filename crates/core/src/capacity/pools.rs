//! The nodes that an autoscaler may add.

use super::room::{MOST_RULES, UNLIMITED};
use crate::kubernetes::names::{HOSTNAME, KARPENTER_POOL};
use crate::kubernetes::{Alternative, LabelValues, Node, NodePool, Operator, Pod, Requirement, Taint};
use crate::settings::PoolEntry;

/// The domains of labels that an autoscaler or its cloud gives a node without being told to.
const PROVIDED: [&str; 7] =
    ["kubernetes.io", "k8s.io", "k8s.aws", "amazonaws.com", "azure.com", "google.com", "gke.io"];
const NEVER_PROVIDED: [&str; 2] = ["node-role.kubernetes.io", "node-restriction.kubernetes.io"];
/// Each sort of node gets a copy. Leaving more out only loosens the bound.
const MOST_SHARED_LABELS: usize = 32;

#[derive(Clone)]
pub struct Pool<'a> {
    pub name: &'a str,
    pub max_nodes: Option<u32>,
    /// How many nodes it may add.
    pub spare: u64,
    members: u64,
    requirements: Vec<Requirement>,
    /// What all its nodes share: taints, size, and each label that has only one value.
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
        let (members, example) = members(nodes, &requirements);
        let allocatable = entry.allocatable.iter().flatten().map(|(name, amount)| (name.as_str().into(), *amount));
        Self {
            name: entry.name(),
            max_nodes: entry.max_nodes,
            spare: spare(entry.max_nodes, members),
            members,
            blank: Node { allocatable: allocatable.collect(), ..blank(&requirements, entry.taints()) },
            example,
            requirements,
        }
    }

    pub fn from_karpenter(pool: &'a NodePool<'a>, nodes: &'a [Node<'a>]) -> Self {
        let own = [Requirement::equals(KARPENTER_POOL, &pool.name)];
        let (members, example) = members(if pool.replicas.is_some() { nodes } else { &[] }, &own);
        let spare = if pool.is_stopped { 0 } else { spare(pool.replicas, members) };
        Self {
            name: &pool.name,
            max_nodes: None,
            spare,
            members,
            requirements: pool.requirements.clone(),
            blank: blank(&pool.requirements, pool.taints.clone()),
            example,
        }
    }

    pub(super) fn nodes_at_most(&self) -> u64 {
        self.members.saturating_add(self.spare)
    }

    /// To make and filter at most this many sorts.
    pub(super) fn lookups(&self, pod: &Pod<'_>, sorts: usize) -> usize {
        let own: usize = self.requirements.iter().map(|each| 1 + each.values.len()).sum();
        let each = self.blank.taints.len() * (1 + pod.tolerations.len() / 4) + self.blank.allocatable.len();
        let to_choose = (1 + pod.nodes.lookups()).saturating_mul(1 + pod.separating_rules().count().min(MOST_RULES));
        (to_choose + pod.spread.len()).saturating_mul(4 + own).saturating_add(each.saturating_mul(sorts))
    }

    /// Whether its nodes can meet the pod's selection.
    pub(super) fn suits(&self, pod: &Pod<'_>) -> bool {
        !self.sorts(pod, 1).is_empty()
    }

    /// A node of each sort that meets the pod's selection, labelled with those topology keys whose value is
    /// known. A key that would make more than `most` sorts is taken to have any value.
    pub(super) fn sorts(&self, pod: &Pod<'_>, most: usize) -> Vec<Node<'a>> {
        let alternatives: Vec<_> = pod.nodes.alternatives().into_iter().filter(|each| self.can_meet(each)).collect();
        let mut needed = pod.spread.iter().map(|it| &it.rule).filter(|rule| rule.is_hard());
        if alternatives.is_empty() || needed.any(|rule| !self.may_have(&rule.topology_key)) {
            return Vec::new();
        }
        let mut sorts = vec![self.blank.clone()];
        let keys = pod.separating_rules().filter(|rule| rule.is_hard()).map(|rule| &*rule.topology_key);
        for key in keys.filter(|key| *key != HOSTNAME).take(MOST_RULES) {
            let values = self.choices(&alternatives, key, most / sorts.len());
            let Some(values) = values.filter(|values| !values.is_empty() && !sorts[0].labels.has(key)) else {
                continue;
            };
            for sort in std::mem::take(&mut sorts) {
                for &value in &values {
                    let mut node = sort.clone();
                    node.labels.insert(key.to_owned(), value.to_owned());
                    sorts.push(node);
                }
            }
        }
        for (index, sort) in sorts.iter_mut().enumerate() {
            sort.labels.insert(HOSTNAME, format!("a new node of {} ({index})", self.name));
        }
        sorts
    }

    /// The values that the key may have, if they are listed and there are at most `most`.
    fn choices<'s>(&'s self, alternatives: &[Alternative<'s>], key: &str, most: usize) -> Option<Vec<&'s str>> {
        let mut choices = Vec::new();
        for alternative in alternatives {
            for value in self.values(alternative, key).listed()? {
                if !choices.contains(&value) {
                    choices.push((choices.len() < most).then_some(value)?);
                }
            }
        }
        Some(choices)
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

fn blank<'a>(requirements: &[Requirement], taints: Vec<Taint<'a>>) -> Node<'a> {
    let mut node = Node { taints, ..Node::default() };
    for requirement in requirements.iter().take(MOST_SHARED_LABELS) {
        if let (Operator::In, [value]) = (requirement.operator, &requirement.values[..]) {
            node.labels.insert(requirement.key.clone(), value.clone());
        }
    }
    node
}

fn spare(most: Option<u32>, members: u64) -> u64 {
    most.map_or(UNLIMITED, |most| u64::from(most).saturating_sub(members))
}

/// How many nodes meet the requirements, and the last of them.
fn members<'a>(nodes: &'a [Node<'a>], requirements: &[Requirement]) -> (u64, Option<&'a Node<'a>>) {
    let members = nodes.iter().filter(|node| requirements.iter().all(|each| each.holds(node.labels.get(&each.key))));
    members.fold((0, None), |(count, _), node| (count + 1, Some(node)))
}
