//! What each setting reads from the cluster, and the RBAC that allows it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Manifest, metadata};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    group: &'static str,
    kind: &'static str,
    verbs: &'static [&'static str],
}

const fn get(group: &'static str, kind: &'static str) -> Read {
    Read { group, kind, verbs: &["get"] }
}

/// Kubewarden answers a list from a watch, and hangs if it may not start one.
const fn list(group: &'static str, kind: &'static str) -> Read {
    Read { group, kind, verbs: &["get", "list", "watch"] }
}

const PODS: Read = list("", "Pod");
const REPLICA_SET: Read = get("apps", "ReplicaSet");
const REPLICATION_CONTROLLER: Read = get("", "ReplicationController");
const STATEFUL_SET: Read = get("apps", "StatefulSet");

pub const FOR_NAMESPACE_RULES: &[Read] = &[get("", "Namespace")];
pub const FOR_PEERS: &[Read] = &[STATEFUL_SET];
pub const FOR_LIMITS: &[Read] = &[get("node.k8s.io", "RuntimeClass")];
pub const FOR_FIRST_REPLICAS: &[Read] = &[PODS, REPLICA_SET, REPLICATION_CONTROLLER];
pub const FOR_KEEP_SPREAD: &[Read] = &[PODS, REPLICA_SET, REPLICATION_CONTROLLER, get("", "Node")];
pub const FOR_CAPACITY: &[Read] =
    &[PODS, list("", "Node"), list("", "PersistentVolumeClaim"), get("", "PersistentVolume")];
pub const FOR_KARPENTER: &[Read] = &[list("karpenter.sh", "NodePool")];
pub const FOR_SCALING: &[Read] = &[get("apps", "Deployment"), STATEFUL_SET, REPLICA_SET, REPLICATION_CONTROLLER];

/// A service account.
#[derive(Clone)]
pub struct Account {
    namespace: String,
    name: String,
}

impl Account {
    pub fn parse(text: &str) -> Result<Self> {
        let is_name = |part: &str| !part.is_empty() && !part.contains(':');
        let parts = text.split_once(':').filter(|(namespace, name)| is_name(namespace) && is_name(name));
        let (namespace, name) = parts.context("write NAMESPACE:NAME, such as kubewarden:policy-server")?;
        Ok(Self { namespace: namespace.to_owned(), name: name.to_owned() })
    }
}

/// That of the default PolicyServer in Kubewarden's chart.
impl Default for Account {
    fn default() -> Self {
        Self { namespace: "kubewarden".to_owned(), name: "policy-server".to_owned() }
    }
}

/// A policy's `contextAwareResources`.
pub fn allow_list(reads: &BTreeSet<Read>) -> Vec<Value> {
    let api_version = |group: &str| if group.is_empty() { "v1".to_owned() } else { format!("{group}/v1") };
    reads.iter().map(|read| json!({"apiVersion": api_version(read.group), "kind": read.kind})).collect()
}

/// A role and its binding, or nothing if nothing is read.
pub fn rbac(reads: impl Iterator<Item = Read>, account: &Account) -> Vec<Manifest> {
    let mut widest = BTreeMap::new();
    for Read { group, kind, verbs } in reads {
        widest.entry((group, kind)).and_modify(|known| *known = verbs.max(*known)).or_insert(verbs);
    }
    let mut resources: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ((group, kind), verbs) in widest {
        let plural = kind.to_lowercase() + if kind.ends_with('s') { "es" } else { "s" };
        resources.entry((group, verbs)).or_default().push(plural);
    }
    if resources.is_empty() {
        return Vec::new();
    }

    let (group, metadata) = ("rbac.authorization.k8s.io", metadata("-reader"));
    let rule = |((group, verbs), resources)| json!({"apiGroups": [group], "resources": resources, "verbs": verbs});
    let role = json!({
        "apiVersion": format!("{group}/v1"), "kind": "ClusterRole", "metadata": metadata,
        "rules": resources.into_iter().map(rule).collect::<Value>(),
    });
    let binding = json!({
        "apiVersion": role["apiVersion"], "kind": "ClusterRoleBinding", "metadata": metadata,
        "roleRef": {"apiGroup": group, "kind": role["kind"], "name": metadata["name"]},
        "subjects": [{"kind": "ServiceAccount", "namespace": account.namespace, "name": account.name}],
    });
    vec![
        Manifest { purpose: "What the policy server reads on the policy's behalf.", object: role },
        Manifest { purpose: "Gives that role to the policy server.", object: binding },
    ]
}
