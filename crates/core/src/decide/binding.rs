//! Gathers what `keepSpread` needs when a pod is bound. Whatever cannot be read, the pod goes without a cost.

use std::collections::BTreeMap;

use super::context::Context;
use crate::Decision;
use crate::cluster::Age;
use crate::edit::Edit;
use crate::kubernetes::names::DELETION_COST;
use crate::kubernetes::{Kind, Labels, Owner, RunningPod};
use crate::rules::scale_down::{self, Domain, Sibling, Siblings};
use crate::settings::Subject;

/// Of the Nodes that are read to find the zones of siblings that have no rank.
const MOST_NODES_READ: usize = 16;
/// Of the times that siblings are read again, to see where they were bound.
const MOST_LOOKS: usize = 16;

pub fn decide(pod: &str, node: &str, annotations: &Labels<'_>, context: &Context<'_>) -> Decision {
    let is_wanted =
        !annotations.has(DELETION_COST) && context.settings.may_keep_spread(Subject::in_namespace(context.namespace()));
    Decision { edits: is_wanted.then(|| rank(pod, node, context)).flatten().unwrap_or_default(), ..Decision::default() }
}

fn rank(name: &str, node: &str, context: &Context<'_>) -> Option<Vec<Edit>> {
    let (cluster, namespace) = (context.cluster, context.namespace());
    let object = cluster.object(Kind::Pod, namespace, name, Age::Current).ok()?;
    let pod = object.pod(namespace).ok().filter(|pod| !pod.annotations.has(DELETION_COST))?;
    let owner = pod.owner.as_ref()?;
    let kind = owner.as_replica_set()?;
    // A pod within some `firstReplicas` has had its cost since it was created.
    let settings = context.effective(&pod, u32::MAX).ok()?;
    let source = scale_down::source(&pod, &settings)?;

    let mut domains = Domains { context, zone_key: settings.zone_key, known: BTreeMap::new() };
    let domain = domains.of(node)?;
    // Listing starts a watch in the host, which a single replica does not need. A burst can share one read of its
    // size, but one replica may have become many since.
    let is_single = |age| Some(cluster.object(kind, namespace, &owner.name, age).ok()?.replicas().ok()?? <= 1);
    let siblings = match is_single(Age::FewSeconds)? && is_single(Age::Current)? {
        true => Siblings::default(),
        false => siblings(name, owner, &domain, &mut domains)?,
    };
    Some(scale_down::edits(&domain, scale_down::standing(&domain, node, &siblings), source))
}

fn siblings(name: &str, owner: &Owner<'_>, own: &Domain, domains: &mut Domains<'_, '_>) -> Option<Siblings> {
    let context = domains.context;
    let pods = context.cluster.pods(context.namespace()).ok()?;
    let own_version = pods.iter().find(|pod| pod.name() == name).and_then(RunningPod::version);
    let (mut siblings, mut ahead) = (Siblings::default(), Vec::new());
    for pod in pods.iter().filter(|pod| pod.is_owned_by(owner) && pod.is_live() && pod.name() != name) {
        // The scheduler takes pods in the order of their creation.
        let is_ahead = || !pod.is_held_back() && own_version.is_none_or(|own| pod.version() < Some(own));
        let Some(node) = pod.node_name() else {
            ahead.extend(is_ahead().then(|| pod.name()));
            continue;
        };
        let unranked = || Some(Sibling { domain: domains.of(node)?, node: node.to_owned(), rank: None });
        siblings.add(Sibling::ranked(node, pod.annotations()).or_else(unranked));
    }
    // Replacements are bound at the same moment, and a guess at which of them fills a gap is often wrong.
    let mut looks = if ahead.len() <= MOST_LOOKS && siblings.leave_a_gap_in(own) { MOST_LOOKS } else { 0 };
    for name in ahead {
        siblings.add(once_bound(name, &mut looks, context));
    }
    Some(siblings)
}

/// Reads a pod again and again, until it has its node or no looks are left.
fn once_bound(name: &str, looks: &mut usize, context: &Context<'_>) -> Option<Sibling> {
    loop {
        *looks = looks.checked_sub(1)?;
        let object = context.cluster.object(Kind::Pod, context.namespace(), name, Age::Current).ok()?;
        let pod = object.pod(context.namespace()).ok()?;
        if let Some(node) = pod.node_name() {
            return Sibling::ranked(node, &pod.annotations);
        }
    }
}

/// Finds the domain of a node, reading each Node once.
struct Domains<'a, 'c> {
    context: &'a Context<'c>,
    zone_key: &'a str,
    known: BTreeMap<&'a str, Option<Domain>>,
}

impl<'a> Domains<'a, '_> {
    fn of(&mut self, node: &'a str) -> Option<Domain> {
        if self.known.len() >= MOST_NODES_READ {
            return self.known.get(node)?.clone();
        }
        let read = || {
            let zone = self.context.cluster.node(node).ok()?.labels.get(self.zone_key).map(str::to_owned);
            Some(zone.map_or_else(|| Domain::Node(node.to_owned()), Domain::Zone))
        };
        self.known.entry(node).or_insert_with(read).clone()
    }
}
