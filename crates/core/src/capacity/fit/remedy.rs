//! Finds the smallest change that places a pod, by making changes and trying again.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use serde::Serialize;

use super::site::CONDITION;
use super::{Attempt, Blocker, Group};
use crate::kubernetes::names::UNSCHEDULABLE;
use crate::kubernetes::{Effect, Node, Quantity, Requirement, Strength, Toleration};
use crate::message::Quoted;

/// Each may take a pass over the nodes.
const MOST_TRIES: usize = 200;
/// In which a new node is tried, for one group.
const MOST_ZONES: usize = 6;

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

impl Step {
    /// A step that changes a node is told as a change to the node that takes the pod.
    fn bears_on(&self, node: &Node<'_>) -> bool {
        match self {
            Self::Uncordon => node.cordoned,
            Self::Repair { taint } => node.taints.iter().any(|it| *it.key == **taint),
            _ => true,
        }
    }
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
    /// The fewest steps, and of those the least drastic. None if no steps were found. `groups` are its own, and
    /// none of them takes the pod.
    pub fn remedy(&self, groups: &[Group]) -> Option<Remedy> {
        let (mut failed, mut seen) = (VecDeque::new(), BTreeSet::new());
        let (mut so_far, mut next) = (BTreeSet::new(), self.next_steps(groups));
        while seen.len() < MOST_TRIES {
            for (step, attempt) in next {
                let mut steps = so_far.clone();
                if steps.insert(step) && seen.insert(steps.clone()) {
                    if let Some(open) = attempt.open_node().filter(|open| steps.iter().all(|step| step.bears_on(open)))
                    {
                        return Some(self.worded(Vec::from_iter(steps), &open.name));
                    }
                    failed.push_back((steps, attempt));
                }
            }
            let (steps, attempt) = failed.pop_front()?;
            (so_far, next) = (steps, attempt.next_steps(&attempt.groups()));
        }
        None
    }

    fn next_steps(&self, groups: &[Group]) -> Vec<(Step, Self)> {
        let mut next: Vec<_> = groups.iter().filter_map(|group| self.step_past(group)).collect();
        next.extend(groups.iter().flat_map(|group| self.with_new_nodes(group)));
        next.sort_by(|left, right| left.0.cmp(&right.0));
        next
    }

    /// The step that lifts the group's blocker, and the attempt after it. No rule changes its index.
    fn step_past(&self, group: &Group) -> Option<(Step, Self)> {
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
            // To tolerate it would place the pod, and not run it.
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
                after.gone.push(self.neighbours().into_iter().find(|other| other.pod.name() == name)?);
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

    /// Where other pods or a cordon are in the way: a node like the group's largest, for each of its zones.
    fn with_new_nodes(&self, group: &Group) -> Vec<(Step, Self)> {
        use Blocker::{Cordon, HostPort, OthersTerm, OwnTerm, Resource, Skew};
        let resource = match &group.blocker {
            _ if self.added.is_some() => return Vec::new(),
            Some(Resource(name)) => name,
            Some(Cordon | HostPort(_) | OwnTerm(_) | OthersTerm(_) | Skew(_)) => "cpu",
            _ => return Vec::new(),
        };
        let mut largest = BTreeMap::new();
        for node in self.largest(group, resource) {
            let own = (node.has_of(resource), Reverse(&*node.name));
            largest
                .entry(node.labels.get(self.site.zone_key))
                .and_modify(|so_far| *so_far = own.max(*so_far))
                .or_insert(own);
        }
        let add = |(_, Reverse(like)): (_, Reverse<&str>)| {
            let added = self.site.new_node(like).map(Rc::new);
            (Step::AddNode { like: like.to_owned() }, Self { added, ..self.clone() })
        };
        largest.into_values().take(MOST_ZONES).map(add).collect()
    }

    /// A pod can seldom do with under half of what it asks for, unless no node is large enough anyway.
    fn should_request_less(&self, group: &Group, resource: &str) -> bool {
        let (free, wanted) = (self.most_free(group, resource), self.requests[resource]);
        let is_too_large = self.largest(group, resource).all(|node| node.has_of(resource) < Some(wanted));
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
