//! The cluster as `report` and `explain` see it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use pod_placement_core::capacity::fit::{Memo, Mount, Site};
use pod_placement_core::cluster::Snapshot;
use pod_placement_core::kubernetes::{Kind, Node};
use pod_placement_core::{Cluster, Finding};
use rayon::prelude::*;

use super::reach::Reach;
use super::source::Material;
use super::workload::{Replica, Workload};
use crate::input::{Id, Manifest, Omission};
use crate::live;

pub struct Survey<'a> {
    pub material: &'a Material<'a>,
    pub cluster: &'a (dyn Cluster + Sync),
    pub site: Site<'a>,
    /// Sorted.
    pub zones: Vec<&'a str>,
    /// Those of the chosen namespace.
    pub workloads: Vec<Workload<'a>>,
    /// Whatever has a pod template.
    pub templates: BTreeMap<&'a Id, &'a Manifest>,
    pub unreadable: Vec<Omission>,
    pub(super) reaches: Memo<Reach>,
    pub(super) advice: Memo<Option<Finding>>,
    /// By namespace and name, each with its volume if it is bound.
    claims: HashMap<(&'a str, &'a str), Option<&'a str>>,
}

/// What is known of a pod's volumes.
#[derive(Default)]
pub struct Volumes {
    pub mounts: Vec<Mount>,
    /// Claims that are not bound, or that could not be read.
    pub unknown: Vec<String>,
}

impl Survey<'_> {
    pub fn take<T>(material: &Material<'_>, look: impl FnOnce(&Survey<'_>) -> Result<T>) -> Result<T> {
        let _progress = live::spinner().with_message("Looking at the pods");
        let (input, cluster) = (&material.input, material.input.stored().collect::<Snapshot<'_>>());
        let nodes = match cluster.nodes() {
            Err(_) if input.stored().all(|each| each.kind != "Node") => &[],
            nodes => nodes.map_err(|cause| anyhow!("cannot read the Nodes: {cause}"))?,
        };
        let is_chosen = |id: &Id| material.namespace.is_none_or(|name| name == id.namespace);

        // Where an object is given twice, the last wins.
        let workloads = input.manifests.iter().filter(|each| each.is_workload).map(|each| (&each.id, each));
        let (pods, mut templates): (BTreeMap<_, _>, _) = workloads.partition(|(_, each)| each.kind() == Kind::Pod);
        templates.retain(|id, _| is_chosen(id));
        // As a slice, which rayon collects from without a second copy.
        let pods = Vec::from_iter(pods.into_values());
        let read = |last: &mut _, &pod| (pod, Replica::read(pod, &cluster, last));
        let read: Vec<_> = pods.par_iter().map_init(Arc::default, read).collect();
        let replicas = || read.iter().filter_map(|(_, replica)| replica.as_ref().ok()?.as_ref());
        let faults = read.iter().filter_map(|(pod, replica)| {
            Some(Omission { origin: pod.origin.clone(), reason: replica.as_ref().err()?.to_string() })
        });

        let workloads = Workload::group(replicas().filter(|replica| is_chosen(&replica.manifest.id)));
        let mut claims = HashMap::new();
        for namespace in BTreeSet::from_iter(replicas().map(|replica| replica.resident.namespace)) {
            let listed = cluster.claims(namespace).map_err(|cause| anyhow!("cannot read the claims: {cause}"))?;
            claims.extend(listed.iter().map(|claim| ((namespace, claim.name()), claim.volume())));
        }
        let zones: BTreeSet<_> = nodes.iter().filter_map(|node| node.labels.get(&material.zone_key)).collect();
        look(&Survey {
            material,
            cluster: &cluster,
            site: Site::new(nodes, &material.zone_key, replicas().map(|replica| &replica.resident)),
            zones: Vec::from_iter(zones),
            workloads,
            templates,
            unreadable: input.unreadable.iter().cloned().chain(faults).collect(),
            reaches: Memo::default(),
            advice: Memo::default(),
            claims,
        })
    }

    /// An index into `zones`.
    pub fn zone_of(&self, node: &Node<'_>) -> Option<usize> {
        self.zones.binary_search(&node.labels.get(&self.material.zone_key)?).ok()
    }

    pub fn volumes(&self, replica: &Replica<'_>) -> Volumes {
        let mut volumes = Volumes::default();
        for claim in replica.object.shared_claims() {
            let bound = self.claims.get(&(replica.resident.namespace, &*claim)).copied();
            match bound.map(|name| self.cluster.volume(name?).ok()) {
                Some(Some(volume)) => {
                    volumes.mounts.push(Mount { claim, nodes: Some(volume.nodes().unwrap_or_default()) })
                }
                None if self.material.has_all_claims => volumes.mounts.push(Mount { claim, nodes: None }),
                Some(None) | None => volumes.unknown.push(claim),
            }
        }
        volumes
    }
}
