//! How many replicas come before a pod, which is what `firstReplicas` asks.

use super::context::Context;
use crate::cluster::{Age, Lookup};
use crate::kubernetes::{Kind, Owner, Pod};
use crate::record::{self, FIRST_REPLICA};
use crate::settings::{EffectiveSettings, Source};
use crate::{Decision, Error, Severity};

/// Of the different `firstReplicas` that one pod is tried under.
const MOST_FLOORS: usize = 4;

/// For a new pod. In doubt it is the first, which is the safe side.
pub fn of(pod: &Pod<'_>, context: &Context<'_>) -> Result<u32, Error> {
    if let Some(ordinal) = pod.ordinal() {
        return Ok(ordinal);
    }
    let floors = context.settings.floors(context.subject(pod)?);
    let Some((owner, kind)) = replica_set(pod).filter(|_| !floors.is_empty()) else { return Ok(0) };
    Ok(among_siblings(owner, kind, &floors, context).unwrap_or(0))
}

/// Whether only its siblings at the moment of its creation could tell.
pub fn is_open(pod: &Pod<'_>) -> bool {
    pod.ordinal().is_none() && replica_set(pod).is_some()
}

/// Judges a pod whose place among its siblings was settled earlier. Any outcome that it might have had will do.
pub fn most_lenient(
    pod: &Pod<'_>,
    context: &Context<'_>,
    judge: impl Fn(&EffectiveSettings<'_>) -> Result<Decision, Error>,
) -> Result<Decision, Error> {
    let passes = |decision: &Decision| decision.findings.iter().all(|finding| finding.severity == Severity::Warning);
    let first = judge(&context.effective(pod, pod.ordinal().unwrap_or(0))?)?;
    if !passes(&first) && is_open(pod) {
        let mut floors = context.settings.floors(context.subject(pod)?);
        floors.dedup_by_key(|(count, _)| *count);
        for (position, _) in floors.into_iter().rev().take(MOST_FLOORS) {
            let later = judge(&context.effective(pod, position)?)?;
            if passes(&later) {
                return Ok(later);
            }
        }
    }
    Ok(first)
}

fn replica_set<'p>(pod: &'p Pod<'_>) -> Option<(&'p Owner<'p>, Kind<'static>)> {
    let owner = pod.owner.as_ref()?;
    Some((owner, owner.as_replica_set()?))
}

/// The pod is within the first floor that its live siblings do not fill.
fn among_siblings(
    owner: &Owner<'_>,
    kind: Kind<'static>,
    floors: &[(u32, &str)],
    context: &Context<'_>,
) -> Lookup<u32> {
    let (cluster, namespace) = (context.cluster, context.namespace());
    let wanted = cluster.object(kind, namespace, &owner.name, Age::Current).ok().and_then(|it| it.replicas().ok()?);
    // Listing starts a watch in the host, which a workload this small does not need.
    if wanted.is_some_and(|wanted| wanted <= floors[0].0) {
        return Ok(0);
    }
    let siblings = cluster.pods(namespace)?.iter().filter(|each| each.is_live() && each.is_owned_by(owner));
    let records: Vec<_> = siblings.map(|each| each.annotations()).collect();
    // The ReplicaSet wants another pod, so it has seen one go that this list still has.
    if wanted.is_some_and(|wanted| records.len() >= wanted as usize) {
        return Ok(0);
    }
    let is_filled = |&(count, name): &(u32, &str)| {
        let setting = Source::first_replicas(name).to_string();
        let marked =
            records.iter().filter(|record| record::lines(record).any(|line| line == (FIRST_REPLICA, &setting)));
        marked.count() >= count as usize
    };
    Ok(floors.iter().take_while(|floor| is_filled(floor)).last().map_or(0, |&(count, _)| count))
}
