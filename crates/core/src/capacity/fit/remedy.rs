//! Finds the smallest change that places a pod, by making changes and trying again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use serde::Serialize;

use super::{Attempt, Blocker, Group};
use crate::kubernetes::names::{UNSCHEDULABLE, ZONE};
use crate::kubernetes::{Effect, Quantity, Requirement, Strength, Toleration};
use crate::message::Quoted;

/// Each is a pass over the nodes.
const MOST_TRIES: usize = 200;
/// In which a new node is tried, for one group.
const MOST_ZONES: usize = 6;
/// Of the taints that Kubernetes gives a node that is unwell. To tolerate one would place the pod, and not run it.
const CONDITION: &str = "node.kubernetes.io/";

/// The least drastic first. An index is into the pod's constraints, or into its required terms of that kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase", tag = "change")]
pub enum Step {
    Uncordon,
    Request { resource: String, amount: String },
    AddNode { like: String },
    Repair { taint: String },
    SoftenSpread { index: usize },
    SoftenAntiAffinity { index: usize },
    SoftenAffinity,
    DropNodeSelector { key: String },
    DropNodeRequirement { term: usize, index: usize },
    Tolerate { key: String, value: String, effect: String },
    MovePod { name: String },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Remedy {
    /// All are needed.
    pub steps: Vec<Step>,
    /// A node that would then take the pod.
    pub node: String,
    pub message: String,
}

impl Attempt<'_> {
    /// The fewest steps, and of those the least drastic. None if it fits as it is, or if no steps were found.
    pub fn remedy(&self) -> Option<Remedy> {
        let (mut queue, mut seen) = (VecDeque::from([(BTreeSet::new(), self.clone())]), BTreeSet::new());
        for _ in 0..MOST_TRIES {
            let (steps, attempt) = queue.pop_front()?;
            let groups = attempt.groups();
            if let Some(open) = groups.iter().find(|group| group.blocker.is_none()) {
                return (!steps.is_empty()).then(|| self.worded(Vec::from_iter(steps), &open.nodes[0].name));
            }
            let mut next: Vec<_> = groups.iter().filter_map(|group| attempt.step_past(group)).collect();
            next.extend(groups.iter().flat_map(|group| attempt.with_new_nodes(group)));
            next.sort_by(|left, right| left.0.cmp(&right.0));
            for (step, attempt) in next {
                let mut steps = steps.clone();
                if steps.insert(step) && seen.insert(steps.clone()) {
                    queue.push_back((steps, attempt));
                }
            }
        }
        None
    }

    /// The step that lifts the group's blocker, and the attempt after it. No rule changes its index.
    fn step_past(&self, group: &Group<'_>) -> Option<(Step, Self)> {
        let mut after = self.clone();
        let pod = &mut after.pod;
        let step = match group.blocker.clone()? {
            Blocker::NodeTerm(_) | Blocker::Volume(_) | Blocker::NoClaim(_) => return None,
            Blocker::NodeSelector(key) => {
                pod.nodes.selector.remove(&key);
                Step::DropNodeSelector { key }
            }
            Blocker::NodeRequirement { term, index } => {
                let every_node_meets = Requirement::new(String::new(), "DoesNotExist", Vec::new());
                pod.nodes.required.as_mut()?[term].labels[index] = every_node_meets;
                Step::DropNodeRequirement { term, index }
            }
            Blocker::Cordon => {
                pod.tolerations.push(Toleration::exists(UNSCHEDULABLE, Effect::NoSchedule));
                Step::Uncordon
            }
            Blocker::Taint(toleration) if toleration.key.starts_with(CONDITION) => {
                pod.tolerations.push(Toleration::exists(&toleration.key, Effect::Any));
                Step::Repair { taint: toleration.key }
            }
            Blocker::Taint(toleration) => {
                pod.tolerations.push(toleration.clone());
                Step::Tolerate {
                    effect: toleration.effect.name().to_owned(),
                    key: toleration.key,
                    value: toleration.value,
                }
            }
            Blocker::Unlabelled(index) | Blocker::Skew(index) => {
                pod.spread[index].rule.strength = Strength::Preferred;
                Step::SoftenSpread { index }
            }
            Blocker::Affinity(_) => {
                pod.affinity.required.clear();
                Step::SoftenAffinity
            }
            Blocker::OwnTerm(index) => {
                pod.anti_affinity.required[index].rule.selector = None;
                Step::SoftenAntiAffinity { index }
            }
            Blocker::OthersTerm(name) => {
                after.gone.push(self.site.bearing_on(&self.pod).find(|other| other.pod.name() == name)?);
                Step::MovePod { name }
            }
            Blocker::Resource(resource) if self.should_request_less(group, &resource) => {
                let free = self.most_free(group, &resource);
                after.requests.insert(resource.clone(), free);
                Step::Request { resource, amount: free.to_string() }
            }
            Blocker::Resource(_) | Blocker::HostPort(_) => return None,
        };
        Some((step, after))
    }

    /// Where other pods are in the way: a node like the group's largest, for each of its zones.
    fn with_new_nodes(&self, group: &Group<'_>) -> Vec<(Step, Self)> {
        use Blocker::{HostPort, OthersTerm, OwnTerm, Resource, Skew};
        let resource = match &group.blocker {
            _ if self.added.is_some() => return Vec::new(),
            Some(Resource(name)) => name,
            Some(HostPort(_) | OwnTerm(_) | OthersTerm(_) | Skew(_)) => "cpu",
            _ => return Vec::new(),
        };
        let mut by_size = Vec::from_iter(group.nodes.iter().rev());
        by_size.sort_by_cached_key(|node| node.has_of(resource));
        let largest: BTreeMap<_, _> = by_size.into_iter().map(|node| (node.labels.get(ZONE), &*node.name)).collect();
        let add = |like: &str| {
            let added = self.site.new_node(like).map(Rc::new);
            (Step::AddNode { like: like.to_owned() }, Self { added, ..self.clone() })
        };
        largest.into_values().take(MOST_ZONES).map(add).collect()
    }

    /// A pod can seldom do with under half of what it asks for, unless no node is large enough anyway.
    fn should_request_less(&self, group: &Group<'_>, resource: &str) -> bool {
        let (free, wanted) = (self.most_free(group, resource), self.requests[resource]);
        let is_too_large = group.nodes.iter().all(|node| node.has_of(resource) < Some(wanted));
        free > Quantity::ZERO && (free.times(2) >= wanted || is_too_large)
    }

    fn worded(&self, steps: Vec<Step>, node: &str) -> Remedy {
        let words = |step: &Step| match step {
            Step::Uncordon => format!("uncordon {}", Quoted(node)),
            Step::Request { resource, amount } => format!("request at most {amount} of {}", Quoted(resource)),
            Step::AddNode { like } => format!("add a node like {}", Quoted(like)),
            Step::Repair { taint } => format!("repair {}, so that it loses the taint {}", Quoted(node), Quoted(taint)),
            &Step::SoftenSpread { index } => format!("make {} ScheduleAnyway", self.constraint(index)),
            &Step::SoftenAntiAffinity { index } => format!("make {} preferred", self.term(index)),
            Step::SoftenAffinity => "make the required pod affinity preferred".to_owned(),
            Step::DropNodeSelector { key } => format!("drop {}", self.node_selector(key)),
            &Step::DropNodeRequirement { term, index } => format!("drop {}", self.requirement(term, index)),
            Step::Tolerate { key, effect, .. } => format!("tolerate the {effect} taint {}", Quoted(key)),
            Step::MovePod { name } => format!("move the pod {} away", Quoted(name)),
        };
        let message = steps.iter().map(words).collect::<Vec<_>>().join(", and ");
        Remedy { steps, node: node.to_owned(), message }
    }
}
