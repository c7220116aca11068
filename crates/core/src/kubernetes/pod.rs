//! The typed view of a pod: a real one, or a workload's as its controller will create it.

use std::cell::OnceCell;
use std::fmt::Display;

use k8s_openapi::api::core::v1 as api;
use serde::de::IgnoredAny;

use super::names::{self, COMPLETION_INDEX, DEPLOYMENT_HASH, POD_INDEX, POD_NAME, ROLLOUT_HASH};
use super::object::PodSpec;
use super::{
    Demand, Effect, Kind, Labels, NodeSelection, Object, Owner, Replica, SpreadConstraint, Terms, Toleration,
    TopologyRule,
};
use crate::fault::at_most;
use crate::json::Text;
use crate::{Fault, Within};

/// Of the labels and placement fields together, as JSON. It holds a list of 10,000 node names.
const LARGEST_PLACEMENT_KIB: usize = 512;
const MOST_RULES: usize = 10_000;

#[derive(Clone)]
pub struct Pod<'a> {
    /// The object that holds this pod's spec.
    pub object: &'a Object<'a>,
    pub namespace: &'a str,
    /// Empty until the API server generates it.
    pub name: Text<'a>,
    pub owner: Option<Owner<'a>>,
    pub labels: Labels<'a>,
    pub annotations: Labels<'a>,
    /// How many of these the workload wants, if it says.
    pub replicas: Option<u32>,
    pub tolerations: Vec<Toleration>,
    pub nodes: NodeSelection<'a>,
    pub spread: Vec<SpreadConstraint>,
    pub anti_affinity: Terms,
    pub affinity: Terms,
    /// The bytes of its labels and placement fields, which bound the work of judging it.
    pub size: usize,
    spec: &'a PodSpec<'a>,
    demand: OnceCell<Demand>,
}

impl<'a> Object<'a> {
    /// The Pod itself, or the first pod that the workload's controller will create.
    pub fn pod(&'a self, namespace: &'a str) -> Result<Pod<'a>, Fault> {
        self.nth_pod(namespace, self.first_ordinal())
    }

    pub fn nth_pod(&'a self, namespace: &'a str, ordinal: u32) -> Result<Pod<'a>, Fault> {
        let mut pod = Pod::read(self, namespace, self.replica(ordinal))
            .map_err(|fault| fault.within(&self.kind.template_path().join(".")))?;
        pod.replicas = self.replicas()?;
        Ok(pod)
    }
}

impl<'a> Pod<'a> {
    fn read(object: &'a Object<'a>, namespace: &'a str, replica: Option<Replica<'a>>) -> Result<Self, Fault> {
        let spec = object.pod_spec.as_ref().ok_or_else(|| Fault::at("spec", "is missing"))?;
        let size = spec.placement().map(str::len).iter().sum::<usize>() + object.pod_metadata.labels.text().len();
        if size > LARGEST_PLACEMENT_KIB << 10 {
            let cause =
                format!("{size} bytes of labels and placement rules is over the limit of {LARGEST_PLACEMENT_KIB} KiB");
            return Err(Fault::at("spec", cause));
        }
        let mut labels: Labels<'a> = object.pod_metadata.labels.read("metadata.labels")?;
        let (name, owner) = match replica {
            None => (object.metadata.name.clone(), object.controller()?),
            Some(replica) => {
                replica.labels.into_iter().for_each(|(key, value)| labels.insert(key, value));
                (replica.name.unwrap_or_default().into(), Some(replica.owner))
            }
        };

        let tolerations: Vec<api::Toleration> = spec.tolerations.read("spec.tolerations")?;
        let spread: Vec<api::TopologySpreadConstraint> =
            spec.topology_spread_constraints.read("spec.topologySpreadConstraints")?;
        let affinity: api::Affinity = spec.affinity.read("spec.affinity")?;
        let (apart, together) =
            (affinity.pod_anti_affinity.unwrap_or_default(), affinity.pod_affinity.unwrap_or_default());
        let pod = Self {
            object,
            namespace,
            name,
            owner,
            annotations: object.annotations()?,
            replicas: None,
            tolerations: tolerations.into_iter().map(Into::into).collect(),
            nodes: NodeSelection::new(
                spec.node_selector.read("spec.nodeSelector")?,
                affinity.node_affinity.unwrap_or_default(),
            ),
            spread: spread.into_iter().map(|given| SpreadConstraint::new(given, &labels)).collect(),
            anti_affinity: Terms::new(
                apart.required_during_scheduling_ignored_during_execution,
                apart.preferred_during_scheduling_ignored_during_execution,
                &labels,
                namespace,
            ),
            affinity: Terms::new(
                together.required_during_scheduling_ignored_during_execution,
                together.preferred_during_scheduling_ignored_during_execution,
                &labels,
                namespace,
            ),
            labels,
            size,
            spec,
            demand: OnceCell::new(),
        };
        at_most(pod.rule_count(), MOST_RULES).within("spec's tolerations, terms and constraints")?;
        Ok(pod)
    }

    fn rule_count(&self) -> usize {
        let node_terms = self.nodes.required.as_ref().map_or(0, Vec::len) + self.nodes.preferred.len();
        self.tolerations.len() + node_terms + self.separating_rules().count() + self.affinity.iter().count()
    }

    /// The kind of the object that holds its spec.
    pub fn source(&self) -> Kind<'a> {
        self.object.kind
    }

    /// The path of a field of the pod's spec in the object, for messages.
    pub fn path(&self, field: impl Display) -> String {
        let template: String = self.source().template_path().iter().flat_map(|step| [step, "."]).collect();
        format!("{template}spec.{field}").trim_end_matches('.').to_owned()
    }

    pub fn labels_path(&self) -> String {
        [self.source().template_path(), &["metadata", "labels"]].concat().join(".")
    }

    /// The kind of its controller, with a ReplicaSet traced back to what made it.
    pub fn workload_kind(&self) -> Option<&str> {
        Some(match &*self.owner.as_ref()?.kind {
            "ReplicaSet" if self.labels.has(ROLLOUT_HASH) => "Rollout",
            "ReplicaSet" if self.labels.has(DEPLOYMENT_HASH) => "Deployment",
            kind => kind,
        })
    }

    pub fn is_owned_by(&self, kind: Kind<'_>) -> bool {
        self.owner.as_ref().is_some_and(|owner| &*owner.kind == kind.name())
    }

    /// Its number in a StatefulSet or an Indexed Job.
    pub fn ordinal(&self) -> Option<u32> {
        let index = self.labels.get(POD_INDEX).or_else(|| self.labels.get(COMPLETION_INDEX));
        // Before Kubernetes 1.28 neither was a label.
        let in_name = || self.labels.get(POD_NAME)?.rsplit('-').next();
        index.or_else(in_name).or_else(|| self.annotations.get(COMPLETION_INDEX))?.parse().ok()
    }

    pub fn always_restarts(&self) -> bool {
        matches!(&*self.spec.restart_policy, "" | "Always")
    }

    pub fn node_name(&self) -> Option<&'a str> {
        Some(&*self.spec.node_name).filter(|name| !name.is_empty())
    }

    pub fn runtime_class(&self) -> Option<&'a str> {
        Some(&*self.spec.runtime_class_name).filter(|name| !name.is_empty())
    }

    /// Whether the default scheduler places it, by itself: it has no other scheduler, and is in no gang.
    pub fn is_scheduled_as_usual(&self) -> bool {
        matches!(&*self.spec.scheduler_name, "" | "default-scheduler")
            && self.spec.scheduling_group.text().is_empty()
            && self.spec.workload_ref.text().is_empty()
    }

    pub fn is_gated(&self) -> bool {
        !self.spec.scheduling_gates.read_or_default::<Vec<IgnoredAny>>().is_empty()
    }

    pub fn demand(&self) -> &Demand {
        self.demand.get_or_init(|| Demand::of(self.spec))
    }

    /// Every constraint and term that can keep the pod from its peers.
    pub fn separating_rules(&self) -> impl Iterator<Item = &TopologyRule> {
        let constraints = self.spread.iter().map(|constraint| &constraint.rule);
        constraints.chain(self.anti_affinity.iter().map(|term| &term.rule))
    }

    /// What Kubernetes gives such a pod whatever its author writes.
    pub fn built_in_tolerations(&self) -> Vec<Toleration> {
        let mut keys = vec![names::MEMORY_PRESSURE];
        if self.source() == Kind::DaemonSet {
            keys.extend([names::DISK_PRESSURE, names::PID_PRESSURE, names::UNSCHEDULABLE]);
            keys.extend((self.spec.host_network == Some(true)).then_some(names::NETWORK_UNAVAILABLE));
        }
        let failover = [names::NOT_READY, names::UNREACHABLE].map(|key| Toleration::exists(key, Effect::NoExecute));
        keys.into_iter().map(|key| Toleration::exists(key, Effect::NoSchedule)).chain(failover).collect()
    }

    /// What the DefaultTolerationSeconds plugin adds to a Pod before any webhook sees it.
    pub fn missing_default_tolerations(&self) -> Vec<Toleration> {
        let decides = |own: &Toleration, key: &str| {
            [key, ""].contains(&&*own.key) && matches!(own.effect, Effect::NoExecute | Effect::Any)
        };
        let keys = [names::NOT_READY, names::UNREACHABLE].into_iter();
        keys.filter(|key| !self.tolerations.iter().any(|own| decides(own, key)))
            .map(Toleration::api_server_default)
            .collect()
    }
}
