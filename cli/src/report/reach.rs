//! The zones and nodes that a replica could be in.

use std::collections::BTreeSet;
use std::sync::Arc;

use pod_placement_core::capacity::fit::{Attempt, Horizon, Mount};
use pod_placement_core::kubernetes::names::{NOT_READY, UNREACHABLE, UNSCHEDULABLE};
use pod_placement_core::kubernetes::{Effect, Pod, Toleration};

use super::survey::Survey;

/// Leaving more out can only hide that a better spread was possible.
const MOST_NODES: usize = 64;

/// Indexes into the survey's zones and nodes.
#[derive(Default)]
pub struct Places {
    pub zones: Vec<usize>,
    pub nodes: Vec<usize>,
}

#[derive(Default)]
pub struct Reach([Places; 3]);

impl Places {
    fn of(mut nodes: Vec<usize>, survey: &Survey<'_>) -> Self {
        let zones: BTreeSet<_> = nodes.iter().filter_map(|&node| survey.zone_of(&survey.site.nodes[node])).collect();
        nodes.truncate(MOST_NODES);
        nodes.shrink_to_fit();
        Self { zones: Vec::from_iter(zones), nodes }
    }
}

impl Reach {
    pub fn of(pod: Pod<'_>, mounts: &[Mount], survey: &Survey<'_>) -> Arc<Self> {
        let (tied, demand) = (Vec::from_iter(mounts.iter().map(|mount| &mount.nodes)), pod.demand());
        let question = format!("{} {:?}", rules(&pod), (tied, &demand.requests, &demand.host_ports));
        survey.reaches.get(question, || {
            // Cordons and failures pass, so they count only as a lack of room.
            let mut lenient = pod.clone();
            let passing = [UNSCHEDULABLE, NOT_READY, UNREACHABLE];
            lenient.tolerations.extend(passing.map(|key| Toleration::exists(key, Effect::Any)));
            let [lenient, strict] = [lenient, pod].map(|pod| Attempt::new(&survey.site, pod, mounts));
            let horizons = [(&lenient, Horizon::Rules), (&lenient, Horizon::Volumes), (&strict, Horizon::Room)];
            Self(horizons.map(|(attempt, horizon)| Places::of(attempt.choices(horizon, MOST_NODES), survey)))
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
