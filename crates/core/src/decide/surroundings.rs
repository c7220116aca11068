//! Reads what the capacity check counts beside the nodes: pools, pods and volumes.

use super::capacity::Since;
use super::context::Context;
use super::kinds::Replicas;
use crate::capacity::{Neighbours, Pinned, Pool};
use crate::cluster::Unavailable;
use crate::kubernetes::names::{DEPLOYMENT_HASH, ROLLOUT_HASH};
use crate::kubernetes::{Kind, Node, Object, RunningPod};
use crate::settings::EffectiveSettings;
use crate::{Cluster, Error};

/// Each is a request to the API server. Replicas past it are taken to be free to go anywhere.
const MOST_VOLUMES: usize = 64;
/// Of all the pods' affinity. Past it, the pods are taken to be unknown.
const MOST_AFFINITY_BYTES: usize = 1 << 20;

/// Without Karpenter's pools there is no bound at all, so that alone is an error. None if finding the pools'
/// nodes would take more label lookups than the allowance.
pub fn pools<'a>(
    settings: &EffectiveSettings<'a>,
    nodes: &'a [Node<'a>],
    cluster: &'a dyn Cluster,
    allowance: usize,
) -> Result<Option<Vec<Pool<'a>>>, Error> {
    let karpenter = if settings.karpenter { cluster.node_pools().map_err(|it| it.for_list("NodePool"))? } else { &[] };
    let labels = settings.pools.iter().flat_map(|entry| entry.labels()).map(|(_, values)| 1 + values.len() / 4);
    let for_a_node = labels.sum::<usize>() + karpenter.iter().filter(|pool| pool.replicas.is_some()).count();
    let declared = settings.pools.iter().map(|entry| Pool::from_settings(entry, nodes));
    let all = declared.chain(karpenter.iter().map(|pool| Pool::from_karpenter(pool, nodes)));
    Ok((for_a_node.saturating_mul(nodes.len()) <= allowance).then(|| all.collect()))
}

/// The namespace's live pods.
#[derive(Default)]
pub struct Residents<'a> {
    strangers: Vec<&'a RunningPod<'a>>,
    placed: Vec<&'a RunningPod<'a>>,
    leaving: Vec<&'a RunningPod<'a>>,
    are_all: bool,
    /// Whether any is the workload's own, bound or not.
    pub has_own: bool,
}

impl<'a> Residents<'a> {
    pub fn read(object: &Object<'_>, kind: &Replicas<'_>, since: Since<'_>, context: &Context<'a>) -> Self {
        let is_small =
            |pods: &&[RunningPod<'_>]| pods.iter().map(RunningPod::affinity_size).sum::<usize>() <= MOST_AFFINITY_BYTES;
        let Some(pods) = context.cluster.pods(context.namespace()).ok().filter(is_small) else {
            return Self::default();
        };
        let (mut own, strangers): (Vec<_>, Vec<_>) =
            pods.iter().filter(|pod| pod.is_live()).partition(|pod| is_of(object, pod));
        let has_own = !own.is_empty();
        own.retain(|pod| pod.node_name().is_some());
        let have_one_owner = own.iter().all(|pod| own[0].controller().is_some_and(|owner| pod.is_owned_by(owner)));
        // In the middle of a rollout, or among several kinds, it is not known which pods stay.
        let stay = matches!(since, Since::NewCount(_) | Since::Scale) && have_one_owner && kind.ordinals.is_empty();
        let are_gone_first = object.kind == Kind::Deployment && matches!(object.rolling_update(), Ok(None));
        let (placed, leaving) = match since {
            _ if stay => (own, Vec::new()),
            Since::NewTemplate(_) if are_gone_first => Default::default(),
            _ => (Vec::new(), own),
        };
        Self { strangers, placed, leaving, are_all: true, has_own }
    }

    pub fn neighbours(&self) -> Neighbours<'_> {
        let Self { strangers, placed, leaving, are_all, .. } = self;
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
    let (templates, shared) = (object.claim_templates(), object.shared_claims());
    let has_claims = !templates.is_empty() || !shared.is_empty();
    let Some(Ok(claims)) = has_claims.then(|| context.cluster.claims(context.namespace())) else { return groups };
    let mut is_placed = vec![false; residents.placed.len() + MOST_VOLUMES];
    for pod in &residents.placed {
        let ordinal = pod.name().rsplit('-').next().and_then(|it| it.parse::<u32>().ok());
        let offset = ordinal.and_then(|it| it.checked_sub(kind.ordinal));
        offset.and_then(|it| is_placed.get_mut(it as usize)).into_iter().for_each(|it| *it = true);
    }
    let unplaced = kind.count.saturating_sub(residents.placed.len() as u32);
    let replicas: Vec<(u32, u32)> = match (object.kind, &kind.ordinals[..]) {
        (Kind::StatefulSet, []) => {
            let ordinals = (kind.ordinal..kind.ordinal.saturating_add(kind.count)).zip(is_placed).filter(|it| !it.1);
            ordinals.take(MOST_VOLUMES.min(unplaced as usize)).map(|(ordinal, _)| (ordinal, 1)).collect()
        }
        (Kind::StatefulSet, ordinals) => ordinals.iter().take(MOST_VOLUMES).map(|&ordinal| (ordinal, 1)).collect(),
        // They all mount the same claims.
        _ => vec![(kind.ordinal, unplaced)],
    };

    let mut budget = MOST_VOLUMES;
    for (ordinal, count) in replicas {
        let own = templates.iter().map(|template| format!("{}-{}-{ordinal}", &**template, object.name()));
        let mut volumes = Vec::new();
        for name in own.chain(shared.iter().cloned()).take(budget) {
            budget -= 1;
            let volume = claims.iter().find(|claim| claim.name() == name).and_then(|claim| claim.volume());
            match volume.map(|volume| context.cluster.volume(volume)) {
                Some(Ok(volume)) => volumes.extend(volume.nodes()),
                // The others would fail too, and the host logs each failure.
                Some(Err(Unavailable::Unreadable(_))) => return groups,
                Some(Err(Unavailable::NotFound)) | None => {}
            }
        }
        match groups.iter_mut().find(|group| group.volumes == volumes) {
            Some(group) => group.replicas += u64::from(count),
            None if volumes.is_empty() => {}
            None => groups.push(Pinned { replicas: count.into(), volumes }),
        }
    }
    groups
}
