//! Reads what the capacity check counts beside the nodes: pools, pods and volumes.

use std::collections::{BTreeMap, BTreeSet};

use super::capacity::Since;
use super::context::Context;
use super::kinds::Replicas;
use crate::capacity::{Neighbours, Pinned, Pool};
use crate::kubernetes::names::{DEPLOYMENT_HASH, ROLLOUT_HASH};
use crate::kubernetes::{Kind, Node, Object, RunningPod};
use crate::settings::EffectiveSettings;
use crate::{Cluster, Error};

/// Each is a request to the API server. Replicas past it are taken to be free to go anywhere.
const MOST_VOLUMES: usize = 64;

/// Without Karpenter's pools there is no bound at all, so that alone is an error.
pub fn pools<'a>(
    settings: &EffectiveSettings<'a>,
    nodes: &'a [Node<'a>],
    cluster: &'a dyn Cluster,
) -> Result<Vec<Pool<'a>>, Error> {
    let karpenter = if settings.karpenter { cluster.node_pools().map_err(|it| it.for_list("NodePool"))? } else { &[] };
    let declared = settings.pools.iter().map(|entry| Pool::from_settings(entry, nodes));
    Ok(declared.chain(karpenter.iter().map(Pool::from_karpenter)).collect())
}

/// The namespace's live pods.
#[derive(Default)]
pub struct Residents<'a> {
    strangers: Vec<&'a RunningPod<'a>>,
    placed: Vec<&'a RunningPod<'a>>,
    leaving: Vec<&'a RunningPod<'a>>,
    are_all: bool,
}

impl<'a> Residents<'a> {
    pub fn read(object: &Object<'_>, kind: &Replicas<'_>, since: Since<'_>, context: &Context<'a>) -> Self {
        let Ok(pods) = context.cluster.pods(context.namespace()) else { return Self::default() };
        let (mut own, strangers): (Vec<_>, Vec<_>) =
            pods.iter().filter(|pod| pod.is_live()).partition(|pod| is_of(object, pod));
        own.retain(|pod| pod.node_name().is_some());
        let owners: BTreeSet<_> = own.iter().filter_map(|pod| pod.controller()).map(|owner| &*owner.name).collect();
        // In the middle of a rollout, or among several kinds, it is not known which pods stay.
        let stay = matches!(since, Since::NewCount(_) | Since::Scale) && owners.len() <= 1 && kind.ordinals.is_empty();
        let (placed, leaving) = if stay { (own, Vec::new()) } else { (Vec::new(), own) };
        Self { strangers, placed, leaving, are_all: true }
    }

    pub fn neighbours(&self) -> Neighbours<'_> {
        let Self { strangers, placed, leaving, are_all } = self;
        Neighbours { strangers, placed, leaving, occupants: None, are_all: *are_all }
    }
}

fn is_of(workload: &Object<'_>, pod: &RunningPod<'_>) -> bool {
    let Some(owner) = pod.controller() else { return false };
    let hash = match workload.kind {
        Kind::Deployment => DEPLOYMENT_HASH,
        Kind::Other("Rollout") => ROLLOUT_HASH,
        kind => return &*owner.kind == kind.name() && &*owner.name == workload.name(),
    };
    let suffix = owner.name.strip_prefix(workload.name()).and_then(|rest| rest.strip_prefix('-'));
    suffix.is_some() && suffix == pod.labels().get(hash)
}

/// The replicas that are yet to be placed, by where their bound volumes are.
pub fn pinned(
    object: &Object<'_>,
    kind: &Replicas<'_>,
    residents: &Residents<'_>,
    context: &Context<'_>,
) -> Vec<Pinned> {
    let mut groups: Vec<Pinned> = Vec::new();
    let Some(Ok(claims)) =
        (!object.claims(kind.ordinal).is_empty()).then(|| context.cluster.claims(context.namespace()))
    else {
        return groups;
    };
    let bound: BTreeMap<_, _> = claims.iter().filter_map(|claim| Some((claim.name(), claim.volume()?))).collect();
    let placed: BTreeSet<_> = residents.placed.iter().map(|pod| pod.name()).collect();
    let is_placed = |ordinal: &u32| placed.contains(&*format!("{}-{ordinal}", object.name()));
    let unplaced = kind.count.saturating_sub(placed.len() as u32);
    let replicas: Vec<(u32, u32)> = match (object.kind, &kind.ordinals[..]) {
        (Kind::StatefulSet, []) => {
            let ordinals = (kind.ordinal..kind.ordinal.saturating_add(kind.count)).filter(|it| !is_placed(it));
            ordinals.take(MOST_VOLUMES.min(unplaced as usize)).map(|ordinal| (ordinal, 1)).collect()
        }
        (Kind::StatefulSet, ordinals) => ordinals.iter().take(MOST_VOLUMES).map(|&ordinal| (ordinal, 1)).collect(),
        // They all mount the same claims.
        _ => vec![(kind.ordinal, unplaced)],
    };

    let mut budget = MOST_VOLUMES;
    for (ordinal, count) in replicas {
        let names: Vec<_> =
            object.claims(ordinal).iter().filter_map(|claim| bound.get(&**claim)).take(budget).collect();
        budget -= names.len();
        let volumes: Vec<_> = names.iter().filter_map(|name| context.cluster.volume(name).ok()?.nodes()).collect();
        match groups.iter_mut().find(|group| group.volumes == volumes) {
            Some(group) => group.replicas += u64::from(count),
            None if volumes.is_empty() => {}
            None => groups.push(Pinned { replicas: count.into(), volumes }),
        }
    }
    groups
}
