//! What each command lists.

use pod_placement_core::kubernetes::Kind;
use pod_placement_core::message::plural;

/// What the cluster is read for.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// To judge every workload's template.
    Workloads,
    /// To see where pods are.
    Placement,
    /// As `Placement`, with the workloads of this kind too.
    Explanation(Kind<'static>),
}

pub(super) struct Resource {
    api: &'static str,
    pub name: &'static str,
    pub scope: Scope,
    /// What goes missing without it. None if it is required.
    pub loss: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Cluster,
    Namespace,
    /// Namespaced, but those of other namespaces matter too, if they can be read.
    Everywhere,
}

const CORE: &str = "api/v1";
const APPS: &str = "apis/apps/v1";
const BATCH: &str = "apis/batch/v1";
const NO_VOLUMES: &str = "it is not known where volumes hold their pods";
const NO_TEMPLATES: &str = "their pods stand in for their templates";

const WORKLOADS: &[Resource] = &[
    required(APPS, "deployments", Scope::Namespace),
    required(APPS, "statefulsets", Scope::Namespace),
    required(APPS, "daemonsets", Scope::Namespace),
    required(APPS, "replicasets", Scope::Namespace),
    required(BATCH, "cronjobs", Scope::Namespace),
    required(BATCH, "jobs", Scope::Namespace),
    required(CORE, "replicationcontrollers", Scope::Namespace),
    required(CORE, "pods", Scope::Namespace),
    optional(CORE, "nodes", Scope::Cluster, "capacity cannot be checked"),
    optional("apis/karpenter.sh/v1", "nodepools", Scope::Cluster, "nodes that Karpenter may add are not counted"),
];

const PLACEMENT: &[Resource] = &[
    required(CORE, "nodes", Scope::Cluster),
    required(CORE, "pods", Scope::Everywhere),
    optional(APPS, "deployments", Scope::Namespace, NO_TEMPLATES),
    optional(APPS, "statefulsets", Scope::Namespace, NO_TEMPLATES),
];

const SURROUNDINGS: &[Resource] = &[
    optional(CORE, "namespaces", Scope::Cluster, "their labels and annotations are not known"),
    optional(CORE, "persistentvolumeclaims", Scope::Namespace, NO_VOLUMES),
    optional(CORE, "persistentvolumes", Scope::Cluster, NO_VOLUMES),
    optional("apis/node.k8s.io/v1", "runtimeclasses", Scope::Cluster, "templates are judged without them"),
];

const fn required(api: &'static str, name: &'static str, scope: Scope) -> Resource {
    Resource { api, name, scope, loss: None }
}

const fn optional(api: &'static str, name: &'static str, scope: Scope, loss: &'static str) -> Resource {
    Resource { api, name, scope, loss: Some(loss) }
}

impl Purpose {
    pub(super) fn resources(self) -> impl Iterator<Item = &'static Resource> {
        let (own, kind) = match self {
            Self::Workloads => (WORKLOADS, None),
            Self::Placement => (PLACEMENT, None),
            Self::Explanation(kind) => (PLACEMENT, Some(kind)),
        };
        let name =
            kind.map(|kind| plural(kind.name()).to_lowercase()).filter(|name| own.iter().all(|it| it.name != name));
        own.iter().chain(WORKLOADS.iter().find(|it| Some(it.name) == name.as_deref())).chain(SURROUNDINGS)
    }
}

impl Resource {
    pub fn path(&self, namespace: Option<&str>) -> String {
        let within = namespace.map(|name| format!("/namespaces/{name}")).unwrap_or_default();
        format!("/{}{within}/{}", self.api, self.name)
    }
}
