//! Builds the typed view of an object's pod.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::{self as api, PodAffinityTerm, WeightedPodAffinityTerm};
use serde::de::IgnoredAny;

use super::Object;
use crate::json::{Fault, Field, Text};
use crate::kubernetes::names::{DEPLOYMENT_HASH, ROLLOUT_HASH};
use crate::kubernetes::{AffinityTerm, JobOptions, Kind, Labels, NodeSelection, Pod, SpreadConstraint, quantity};

impl<'a> Object<'a> {
    /// The Pod itself, or the first pod that the workload's controller will create.
    pub fn pod(self) -> Result<Pod<'a>, Fault> {
        let spec = self.pod_spec()?;
        if spec.json.is_null() {
            return Err(Fault::at("spec", &"is missing").within(&self.kind.template_path().join(".")));
        }
        let (name, owner_kind, labels) = self.identity()?;
        let text = |key| spec.read_or_default::<Text<'a>>(key);

        let tolerations: Vec<api::Toleration> = spec.read_or_default("tolerations")?;
        let spread: Vec<api::TopologySpreadConstraint> = spec.read_or_default("topologySpreadConstraints")?;
        let affinity: api::Affinity = spec.read_or_default("affinity")?;
        let (apart, together) =
            (affinity.pod_anti_affinity.unwrap_or_default(), affinity.pod_affinity.unwrap_or_default());
        Ok(Pod {
            source: self.kind,
            namespace: self.namespace,
            name,
            owner_kind,
            replicas: self.replicas()?,
            long_running: matches!(&*text("restartPolicy")?, "" | "Always"),
            host_network: spec.read_or_default("hostNetwork")?,
            node_name: text("nodeName")?,
            placed_by_others: !text("runtimeClassName")?.is_empty()
                || !matches!(&*text("schedulerName")?, "" | "default-scheduler")
                || !spec.read_or_default::<Vec<IgnoredAny>>("schedulingGates")?.is_empty(),
            resources: requested_resources(spec)?,
            tolerations: tolerations.into_iter().map(Into::into).collect(),
            nodes: NodeSelection::new(
                spec.read_or_default("nodeSelector")?,
                affinity.node_affinity.unwrap_or_default(),
            ),
            spread: spread.into_iter().map(|given| SpreadConstraint::new(given, &labels)).collect(),
            anti_affinity: self.terms(
                apart.required_during_scheduling_ignored_during_execution,
                apart.preferred_during_scheduling_ignored_during_execution,
                &labels,
            ),
            affinity: self.terms(
                together.required_during_scheduling_ignored_during_execution,
                together.preferred_during_scheduling_ignored_during_execution,
                &labels,
            ),
            labels,
        })
    }

    /// The pod's name, owner kind and labels.
    fn identity(self) -> Result<(Text<'a>, Option<Text<'a>>, Labels<'a>), Fault> {
        let mut name: Text<'a> = self.root.get("metadata")?.read_or_default("name")?;
        let mut labels: Labels<'a> = self.template()?.get("metadata")?.read_or_default("labels")?;
        let owner_kind = match self.kind.replica(&name, self.job_options()?) {
            None => self.controller_kind()?,
            Some(replica) => {
                name = replica.name.unwrap_or_default().into();
                for (key, value) in replica.labels {
                    labels.insert(key, value);
                }
                Some(replica.owner_kind.into())
            }
        };
        let owner_kind = owner_kind.map(|kind| match &*kind {
            "ReplicaSet" if labels.has(ROLLOUT_HASH) => "Rollout".into(),
            "ReplicaSet" if labels.has(DEPLOYMENT_HASH) => "Deployment".into(),
            _ => kind,
        });
        Ok((name, owner_kind, labels))
    }

    fn job_options(self) -> Result<JobOptions, Fault> {
        let (Kind::Job | Kind::CronJob, [job_spec @ .., _]) = (self.kind, self.kind.template_path()) else {
            return Ok(JobOptions::default());
        };
        let spec = self.root.at(job_spec)?;
        Ok(JobOptions {
            manual_selector: spec.read_or_default("manualSelector")?,
            indexed: spec.read::<Text<'_>>("completionMode")?.as_deref() == Some("Indexed"),
        })
    }

    fn terms(
        self,
        required: Option<Vec<PodAffinityTerm>>,
        preferred: Option<Vec<WeightedPodAffinityTerm>>,
        labels: &Labels<'_>,
    ) -> Vec<AffinityTerm> {
        let required = required.into_iter().flatten().map(|term| (term, true));
        let preferred = preferred.into_iter().flatten().map(|weighted| (weighted.pod_affinity_term, false));
        required.chain(preferred).map(|(term, hard)| AffinityTerm::new(term, hard, labels, self.namespace)).collect()
    }
}

fn requested_resources(spec: Field<'_>) -> Result<BTreeSet<&str>, Fault> {
    let mut names = BTreeSet::new();
    for container in spec.get("containers")?.items()?.chain(spec.get("initContainers")?.items()?) {
        for bound in ["requests", "limits"] {
            for (name, amount) in container.at(&["resources", bound])?.entries()? {
                if amount.raw().is_some_and(|amount| quantity::is_positive(amount.trim_matches('"'))) {
                    names.insert(&**name);
                }
            }
        }
    }
    Ok(names)
}
