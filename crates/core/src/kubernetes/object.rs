//! A Pod or workload as it was written. Its larger fields stay text until they are needed.

use k8s_openapi::api::core::v1::PersistentVolumeClaimVolumeSource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::metadata::Metadata;
use super::node::NameAndLabels;
use super::{Kind, Labels, Owner, Selector};
use crate::json::{Json, Raw, Shape, Text};
use crate::{Fault, Within};

pub struct Object<'a> {
    pub kind: Kind<'a>,
    pub(super) metadata: Metadata<'a>,
    /// Empty for a Pod. For a CronJob, its Job's.
    pub(super) workload: WorkloadSpec<'a>,
    /// The Pod's own, or the template's.
    pub(super) pod_metadata: Metadata<'a>,
    pub(super) pod_spec: Option<PodSpec<'a>>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a, Spec: Deserialize<'de>")]
struct Document<'a, Spec> {
    metadata: Option<Metadata<'a>>,
    spec: Option<Spec>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct WorkloadSpec<'a> {
    replicas: Raw<'a>,
    completions: Raw<'a>,
    suspend: Raw<'a>,
    ordinals: Raw<'a>,
    selector: Raw<'a>,
    strategy: Raw<'a>,
    volume_claim_templates: Raw<'a>,
    pub manual_selector: Raw<'a>,
    completion_mode: Raw<'a>,
    template: Option<Box<Document<'a, PodSpec<'a>>>>,
    job_template: Option<Box<Document<'a, WorkloadSpec<'a>>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct PodSpec<'a> {
    pub containers: Option<Vec<Container<'a>>>,
    pub init_containers: Option<Vec<Container<'a>>>,
    pub resources: Raw<'a>,
    pub overhead: Raw<'a>,
    volumes: Raw<'a>,
    pub affinity: Raw<'a>,
    pub node_selector: Raw<'a>,
    pub tolerations: Raw<'a>,
    pub topology_spread_constraints: Raw<'a>,
    pub host_network: Option<bool>,
    pub node_name: Text<'a>,
    pub restart_policy: Text<'a>,
    pub runtime_class_name: Text<'a>,
    pub scheduler_name: Text<'a>,
    pub scheduling_gates: Raw<'a>,
    pub scheduling_group: Raw<'a>,
    pub workload_ref: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub(super) struct Container<'a> {
    pub resources: Raw<'a>,
    pub ports: Raw<'a>,
    pub restart_policy: Text<'a>,
}

/// How a Deployment replaces its pods, as written.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RollingUpdate {
    pub max_surge: Option<IntOrString>,
    pub max_unavailable: Option<IntOrString>,
}

impl<'a> Object<'a> {
    /// The maps of which only a few fields are read. Opening them in the first pass spares a second pass over
    /// the rest, and changes nothing else. It serves every kind.
    pub const SHAPE: Shape = {
        const POD_SPEC: [(&str, Shape); 2] = [("containers", Shape::FLAT), ("initContainers", Shape::FLAT)];
        const TEMPLATE: (&str, Shape) =
            ("template", Shape::Only(&[("metadata", Shape::FLAT), ("spec", Shape::Only(&POD_SPEC))]));
        const JOB_TEMPLATE: (&str, Shape) = ("jobTemplate", Shape::Only(&[("spec", Shape::Only(&[TEMPLATE]))]));
        Shape::Only(&[
            ("metadata", Shape::FLAT),
            ("spec", Shape::Only(&[POD_SPEC[0], POD_SPEC[1], TEMPLATE, JOB_TEMPLATE])),
        ])
    };

    pub fn read(kind: Kind<'a>, json: &'a RawValue) -> Result<Self, Fault> {
        Self::from_tree(kind, &Json::read(json.get(), Self::SHAPE)?)
    }

    pub fn from_tree(kind: Kind<'a>, source: &Json<'a>) -> Result<Self, Fault> {
        if kind == Kind::Pod {
            let Document { metadata, spec } = Deserialize::deserialize(source)?;
            let metadata = metadata.unwrap_or_default();
            let pod_metadata = metadata.clone();
            return Ok(Self { kind, metadata, workload: WorkloadSpec::default(), pod_metadata, pod_spec: spec });
        }
        let Document::<WorkloadSpec<'_>> { metadata, mut spec } = Deserialize::deserialize(source)?;
        if kind == Kind::CronJob {
            spec = spec.and_then(|cron_job| cron_job.job_template?.spec);
        }
        let mut workload = spec.unwrap_or_default();
        let (pod_metadata, pod_spec) = workload.template.take().map_or((None, None), |it| (it.metadata, it.spec));
        Ok(Self {
            kind,
            metadata: metadata.unwrap_or_default(),
            workload,
            pod_metadata: pod_metadata.unwrap_or_default(),
            pod_spec,
        })
    }

    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    pub fn controller(&self) -> Result<Option<Owner<'a>>, Fault> {
        self.metadata.owner_references.read("metadata.ownerReferences").map(Owner::controller_among)
    }

    /// The Pod's own, or the template's.
    pub fn annotations(&self) -> Result<Labels<'a>, Fault> {
        self.pod_metadata.annotations.read("metadata.annotations")
    }

    pub fn annotations_size(&self) -> usize {
        self.pod_metadata.annotations.text().len()
    }

    /// Other kinds have a `spec.template` too, such as a virtual machine's. Containers tell a pod's.
    pub fn has_pod_template(&self) -> bool {
        self.pod_spec.as_ref().is_some_and(|spec| spec.containers.is_some())
    }

    /// Compares text. That is enough for the two objects of one request, which are written the same way.
    pub fn has_same_placement(&self, other: &Self) -> bool {
        self.pod_spec.as_ref().map(PodSpec::placement) == other.pod_spec.as_ref().map(PodSpec::placement)
    }

    /// `spec.replicas`, for a kind that has it.
    pub fn replicas(&self) -> Result<Option<u32>, Fault> {
        Ok(match self.kind {
            Kind::Pod | Kind::DaemonSet | Kind::Job | Kind::CronJob => None,
            // Whatever else a custom kind keeps under this name must not stop it being judged.
            Kind::Other(_) => self.workload.replicas.read_or_default(),
            _ => self.workload.replicas.read::<Option<u32>>("spec.replicas")?.or(Some(1)),
        })
    }

    /// The number of pods of an Indexed Job.
    pub fn indexed_completions(&self) -> Option<u32> {
        let is_indexed = &*self.workload.completion_mode.read_or_default::<Text<'_>>() == "Indexed";
        is_indexed.then(|| self.workload.completions.read_or_default::<u32>().max(1))
    }

    /// Whether a Job waits to be started.
    pub fn is_suspended(&self) -> bool {
        self.workload.suspend.read_or_default()
    }

    /// The ordinal of a StatefulSet's first pod.
    pub fn first_ordinal(&self) -> u32 {
        #[derive(Default, Deserialize)]
        struct Ordinals {
            start: u32,
        }
        self.workload.ordinals.read_or_default::<Ordinals>().start
    }

    pub fn selector(&self) -> Selector {
        self.workload.selector.read_or_default::<LabelSelector>().into()
    }

    /// A Deployment's rolling update, unless it is recreated instead.
    pub fn rolling_update(&self) -> Result<Option<RollingUpdate>, Fault> {
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Strategy {
            r#type: Option<String>,
            rolling_update: Option<RollingUpdate>,
        }
        if self.kind != Kind::Deployment {
            return Ok(None);
        }
        let strategy: Strategy = self.workload.strategy.read("strategy").within("spec")?;
        Ok((strategy.r#type.as_deref() != Some("Recreate")).then(|| strategy.rolling_update.unwrap_or_default()))
    }

    /// The names in a StatefulSet's `volumeClaimTemplates`.
    pub fn claim_templates(&self) -> Vec<Text<'a>> {
        #[derive(Deserialize)]
        struct ClaimTemplate<'a> {
            #[serde(borrow)]
            metadata: NameAndLabels<'a>,
        }
        let templates: Vec<ClaimTemplate<'a>> = self.workload.volume_claim_templates.read_or_default();
        templates.into_iter().map(|each| each.metadata.name).collect()
    }

    /// The PersistentVolumeClaims that every replica mounts.
    pub fn shared_claims(&self) -> Vec<String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct PodVolume {
            persistent_volume_claim: Option<PersistentVolumeClaimVolumeSource>,
        }
        let volumes = self.pod_spec.iter().flat_map(|spec| spec.volumes.read_or_default::<Vec<PodVolume>>());
        volumes.filter_map(|each| Some(each.persistent_volume_claim?.claim_name)).collect()
    }
}

impl<'a> PodSpec<'a> {
    pub(super) fn placement(&self) -> [&'a str; 4] {
        [self.affinity, self.node_selector, self.tolerations, self.topology_spread_constraints].map(Raw::text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    /// Opening a field that is kept as text panics, and leaving one raw must make no difference.
    #[rstest]
    fn the_shape_changes_nothing_that_is_read(
        #[values(Kind::Pod, Kind::Deployment, Kind::CronJob)] kind: Kind<'static>,
    ) {
        let containers = r#"[{"resources":{"limits":{"cpu":2}}}]"#;
        let spec = format!(r#"{{"containers":{containers},"initContainers":{containers}}}"#);
        let pod = format!(r#"{{"metadata":{{"labels":{{"a":"b"}}}},"spec":{spec}}}"#);
        let text = kind.template_path().iter().rev().fold(pod, |inner, key| format!(r#"{{"{key}":{inner}}}"#));
        for shape in [Object::SHAPE, Shape::FLAT] {
            let object = Object::from_tree(kind, &Json::read(&text, shape).unwrap()).unwrap();
            let pod = object.pod("shop").unwrap();
            assert_eq!((pod.labels.get("a"), pod.demand().requests["cpu"].to_string()), (Some("b"), "2".to_owned()));
        }
    }
}
