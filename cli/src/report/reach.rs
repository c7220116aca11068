//! The zones and nodes that a replica could be in.

use std::collections::BTreeMap;
use std::sync::Arc;

use pod_placement_core::capacity::fit::{Attempt, Mount};
use pod_placement_core::kubernetes::names::{NOT_READY, UNREACHABLE, UNSCHEDULABLE};
use pod_placement_core::kubernetes::{Effect, Node, Pod, Toleration};

use super::memo::Memo;
use super::survey::Survey;

/// Leaving more out can only hide that a better spread was possible.
const MOST_NODES: usize = 64;

/// What is taken into account. Each includes those before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Horizon {
    /// What its author and the policy chose: selection, tolerations and affinity.
    Rules,
    Volumes,
    /// Cordons, failed nodes and free resources.
    Room,
}

/// Indexes into the survey's zones and nodes.
#[derive(Default)]
pub struct Places {
    pub zones: Vec<usize>,
    pub nodes: Vec<usize>,
}

#[derive(Default)]
pub struct Reach([Places; 3]);

type NodesByZone = BTreeMap<Option<usize>, Vec<usize>>;

#[derive(Default)]
pub struct Reaches {
    admitting: Memo<NodesByZone>,
    reaches: Memo<Reach>,
}

impl Reach {
    pub fn of(pod: Pod<'_>, mounts: &[Mount], survey: &Survey<'_>) -> Arc<Self> {
        let tied: Vec<_> = mounts.iter().map(|mount| &mount.nodes).collect();
        let question = format!("{} {tied:?} {:?}", rules(&pod), pod.demand().requests);
        survey.reaches.reaches.get(question, || {
            let mut lenient = pod.clone();
            let passing = [UNSCHEDULABLE, NOT_READY, UNREACHABLE];
            lenient.tolerations.extend(passing.map(|key| Toleration::exists(key, Effect::Any)));
            let (chosen, open) = (admitting(lenient, survey), admitting(pod.clone(), survey));
            let attempt = Attempt::new(&survey.site, pod, mounts);
            Self([
                places(&chosen, survey, |_| true),
                places(&chosen, survey, |node| attempt.can_mount(node)),
                places(&open, survey, |node| attempt.can_mount(node) && attempt.has_room(node)),
            ])
        })
    }

    pub fn within(&self, horizon: Horizon) -> &Places {
        &self.0[horizon as usize]
    }
}

/// Equal for pods that the same nodes admit.
pub fn rules(pod: &Pod<'_>) -> String {
    let hard = pod.spread.iter().filter(|it| it.rule.is_hard());
    let keys: Vec<_> = hard.map(|it| &it.rule.topology_key).collect();
    format!("{:?}", (&pod.nodes.selector, &pod.nodes.required, &pod.tolerations, &pod.affinity.required, keys))
}

fn admitting(pod: Pod<'_>, survey: &Survey<'_>) -> Arc<NodesByZone> {
    survey.reaches.admitting.get(rules(&pod), || {
        let mut by_zone = NodesByZone::new();
        for index in Attempt::new(&survey.site, pod, &[]).admitting() {
            by_zone.entry(survey.zone_of(&survey.site.nodes[index])).or_default().push(index);
        }
        by_zone
    })
}

fn places(by_zone: &NodesByZone, survey: &Survey<'_>, suits: impl Fn(&Node<'_>) -> bool) -> Places {
    let suits = |index: &usize| suits(&survey.site.nodes[*index]);
    Places {
        zones: by_zone.iter().filter(|(_, nodes)| nodes.iter().any(suits)).filter_map(|(zone, _)| *zone).collect(),
        nodes: by_zone.values().flatten().copied().filter(suits).take(MOST_NODES).collect(),
    }
}
