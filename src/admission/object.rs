//! A Pod or workload as raw JSON, with the questions that are asked of it before its pod is read.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde::Deserialize;

use crate::json::{Fault, Field, Json, Shape, Text};
use crate::kubernetes::{Kind, Labels};

const MIRROR_ANNOTATION: &str = "kubernetes.io/config.mirror";

const CONTAINERS: Shape =
    Shape::Only(&[("resources", Shape::Only(&[("limits", Shape::FLAT), ("requests", Shape::FLAT)]))]);
const POD_SPEC: Shape = Shape::Only(&[("containers", CONTAINERS), ("initContainers", CONTAINERS)]);
const TEMPLATE: Shape = Shape::Only(&[("metadata", Shape::FLAT), ("spec", POD_SPEC)]);

#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub kind: Kind<'a>,
    pub namespace: &'a str,
    pub(super) root: Field<'a>,
}

#[derive(Deserialize)]
struct OwnerReference<'a> {
    #[serde(borrow)]
    kind: Text<'a>,
    controller: Option<bool>,
}

/// How a Deployment replaces its pods, as written.
pub struct Strategy {
    pub max_surge: Option<IntOrString>,
    pub max_unavailable: Option<IntOrString>,
}

impl<'a> Object<'a> {
    /// Serves every kind, since the kind may come later in the payload than the object.
    pub const SHAPE: Shape = Shape::Only(&[
        ("metadata", Shape::FLAT),
        (
            "spec",
            Shape::Only(&[
                ("containers", CONTAINERS),
                ("initContainers", CONTAINERS),
                ("template", TEMPLATE),
                ("jobTemplate", Shape::Only(&[("spec", Shape::Only(&[("template", TEMPLATE)]))])),
                ("strategy", Shape::Only(&[("rollingUpdate", Shape::FLAT)])),
            ]),
        ),
    ]);

    pub fn new(kind: Kind<'a>, namespace: &'a str, json: &'a Json<'a>) -> Self {
        Self { kind, namespace, root: Field::root(json) }
    }

    /// The same kind and namespace, with other contents.
    pub fn with(self, json: &'a Json<'a>) -> Self {
        Self::new(self.kind, self.namespace, json)
    }

    /// Other kinds have a `spec.template` too, such as a virtual machine's. Containers tell a pod's.
    pub fn has_pod_template(self) -> bool {
        let containers = self.pod_spec().and_then(|spec| spec.get("containers"));
        containers.is_ok_and(|containers| matches!(containers.json, Json::List(_)))
    }

    pub fn has_same_template(self, other: Self) -> Result<bool, Fault> {
        Ok(self.template()?.json == other.template()?.json)
    }

    /// Whether two Pods agree on all the placement that an update can change.
    pub fn has_same_placement(self, other: Self) -> Result<bool, Fault> {
        for field in ["tolerations", "nodeSelector", "affinity"] {
            if self.pod_spec()?.get(field)?.json != other.pod_spec()?.get(field)?.json {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn controller_kind(self) -> Result<Option<Text<'a>>, Fault> {
        let owners: Vec<OwnerReference<'_>> = self.root.get("metadata")?.read_or_default("ownerReferences")?;
        Ok(owners.into_iter().find(|owner| owner.controller == Some(true)).map(|owner| owner.kind))
    }

    pub fn claims_to_be_mirror(self) -> Result<bool, Fault> {
        let annotations: Labels<'_> = self.root.get("metadata")?.read_or_default("annotations")?;
        Ok(annotations.has(MIRROR_ANNOTATION))
    }

    /// `spec.replicas`, for a kind that has it.
    pub fn replicas(self) -> Result<Option<u32>, Fault> {
        let written = || self.root.get("spec")?.read("replicas");
        Ok(match self.kind {
            Kind::Pod | Kind::DaemonSet | Kind::Job | Kind::CronJob => None,
            // Whatever else a custom kind keeps under this name must not stop it being judged.
            Kind::Other(_) => written().unwrap_or_default(),
            _ => written()?.or(Some(1)),
        })
    }

    /// A Deployment's rolling update, unless it is recreated instead.
    pub fn rolling_update(self) -> Result<Option<Strategy>, Fault> {
        let strategy = self.root.at(&["spec", "strategy"])?;
        if self.kind != Kind::Deployment || strategy.read::<Text<'_>>("type")?.as_deref() == Some("Recreate") {
            return Ok(None);
        }
        let bounds = strategy.get("rollingUpdate")?;
        Ok(Some(Strategy { max_surge: bounds.read("maxSurge")?, max_unavailable: bounds.read("maxUnavailable")? }))
    }

    pub(super) fn template(self) -> Result<Field<'a>, Fault> {
        self.root.at(self.kind.template_path())
    }

    pub(super) fn pod_spec(self) -> Result<Field<'a>, Fault> {
        self.template()?.get("spec")
    }
}
