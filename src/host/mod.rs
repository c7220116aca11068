//! The only code that calls the host.

mod errors;

use std::cell::OnceCell;

use kubewarden_policy_sdk::host_capabilities::kubernetes::{
    GetResourceRequest, ListAllResourcesRequest, ListResourcesByNamespaceRequest,
};
use pod_placement_core::Cluster;
use pod_placement_core::cluster::{Age, Lookup, Unavailable};
use pod_placement_core::kubernetes::{
    Claim, Kind, Namespace, Node, NodePool, Object, RunningPod, RuntimeClass, Volume,
};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use typed_arena::Arena;

use crate::text::text_within;

/// Kubewarden's list call hangs without the right to list, so a `get` of this name goes first. Kubewarden puts
/// the name at the end of the URL, which makes it a list of nothing. That tests the very right, and since it
/// succeeds, the host caches it and logs nothing. A host that took it for a name would answer "not found",
/// which shows the right to `get`.
pub const PROBE: &str = "?fieldSelector=metadata.name%3Dpod-placement-access-probe&resourceVersion=0";

/// Of a host's answer. Within these, reading one takes well under the host's timeout.
const LARGEST_NODE_LIST_MIB: usize = 24;
const LARGEST_ANSWER_MIB: usize = 8;

/// Answers Kubewarden's `kubernetes` host calls.
pub trait Host {
    /// Runs `get_resource`, `list_resources_all` or `list_resources_by_namespace` with a JSON query. The
    /// error is the host's own words.
    fn call(&self, operation: &str, query: &[u8]) -> Result<Vec<u8>, String>;
}

/// The cluster as Kubewarden shows it, for one request and so for one namespace.
pub(crate) struct HostCluster<'a> {
    host: &'a dyn Host,
    /// Keeps each answer, so that its typed form can borrow from it.
    answers: &'a Arena<Vec<u8>>,
    nodes: Listed<Node<'a>>,
    pods: Listed<RunningPod<'a>>,
    claims: Listed<Claim<'a>>,
    node_pools: Listed<NodePool<'a>>,
}

type Listed<T> = OnceCell<Lookup<Vec<T>>>;

#[derive(Clone, Copy)]
struct Collection<'n> {
    group: &'static str,
    kind: &'static str,
    namespace: Option<&'n str>,
}

impl<'n> Collection<'n> {
    fn new(group: &'static str, kind: &'static str) -> Self {
        Self { group, kind, namespace: None }
    }

    fn within(self, namespace: &'n str) -> Self {
        Self { namespace: Some(namespace), ..self }
    }

    fn api_version(self) -> String {
        if self.group.is_empty() { "v1".to_owned() } else { format!("{}/v1", self.group) }
    }
}

impl<'a> HostCluster<'a> {
    pub fn new(host: &'a dyn Host, answers: &'a Arena<Vec<u8>>) -> Self {
        Self {
            host,
            answers,
            nodes: Listed::new(),
            pods: Listed::new(),
            claims: Listed::new(),
            node_pools: Listed::new(),
        }
    }

    fn get<T: Deserialize<'a>>(&self, of: Collection<'_>, name: &str, age: Age) -> Lookup<T> {
        let query = GetResourceRequest {
            api_version: of.api_version(),
            kind: of.kind.to_owned(),
            name: name.to_owned(),
            namespace: of.namespace.map(str::to_owned),
            disable_cache: age == Age::Current,
            field_masks: None,
        };
        self.call("get_resource", &query, of)
    }

    /// Each distinct query starts a watch in the host that never stops, so a collection has only one.
    fn list<'s, T: Deserialize<'a>>(
        &self,
        listed: &'s Listed<T>,
        of: Collection<'_>,
        fields: &[&str],
    ) -> Lookup<&'s [T]> {
        #[derive(Deserialize)]
        struct List<T> {
            items: Vec<T>,
        }
        let read = || {
            if let Err(cause @ Unavailable::Unreadable(_)) = self.get::<&RawValue>(of, PROBE, Age::FewSeconds) {
                return Err(cause);
            }
            let (api_version, kind) = (of.api_version(), of.kind.to_owned());
            let (label_selector, field_selector) = (None, None);
            let field_masks = Some(fields.iter().map(|&field| field.to_owned()).collect());
            let list: List<T> = match of.namespace.map(str::to_owned) {
                None => {
                    let query =
                        ListAllResourcesRequest { api_version, kind, label_selector, field_selector, field_masks };
                    self.call("list_resources_all", &query, of)?
                }
                Some(namespace) => {
                    let query = ListResourcesByNamespaceRequest {
                        api_version,
                        kind,
                        namespace,
                        label_selector,
                        field_selector,
                        field_masks,
                    };
                    self.call("list_resources_by_namespace", &query, of)?
                }
            };
            Ok(list.items)
        };
        listed.get_or_init(read).as_deref().map_err(Clone::clone)
    }

    fn call<T: Deserialize<'a>>(&self, operation: &str, query: &impl Serialize, of: Collection<'_>) -> Lookup<T> {
        let query = serde_json::to_vec(query).map_err(Unavailable::unreadable)?;
        let answer = self.host.call(operation, &query).map_err(|error| errors::explain(of.kind, &error))?;
        let most = if of.kind == "Node" { LARGEST_NODE_LIST_MIB } else { LARGEST_ANSWER_MIB };
        let text = text_within(self.answers.alloc(answer), most).map_err(Unavailable::unreadable)?;
        serde_json::from_str(text).map_err(Unavailable::unreadable)
    }
}

impl Cluster for HostCluster<'_> {
    fn namespace(&self, name: &str) -> Lookup<Namespace<'_>> {
        self.get(Collection::new("", "Namespace"), name, Age::FewSeconds)
    }

    fn runtime_class(&self, name: &str) -> Lookup<RuntimeClass<'_>> {
        self.get(Collection::new("node.k8s.io", "RuntimeClass"), name, Age::FewSeconds)
    }

    fn object(&self, kind: Kind<'static>, namespace: &str, name: &str, age: Age) -> Lookup<Object<'_>> {
        let json: &RawValue = self.get(Collection::new(kind.group(), kind.name()).within(namespace), name, age)?;
        Object::read(kind, json).map_err(Unavailable::unreadable)
    }

    fn node(&self, name: &str) -> Lookup<Node<'_>> {
        self.get(Collection::new("", "Node"), name, Age::FewSeconds)
    }

    /// A workload has many, and a cached read holds a lock that every other policy's reads wait for.
    fn volume(&self, name: &str) -> Lookup<Volume> {
        self.get(Collection::new("", "PersistentVolume"), name, Age::Current)
    }

    fn nodes(&self) -> Lookup<&[Node<'_>]> {
        self.list(&self.nodes, Collection::new("", "Node"), Node::FIELDS)
    }

    fn pods(&self, namespace: &str) -> Lookup<&[RunningPod<'_>]> {
        self.list(&self.pods, Collection::new("", "Pod").within(namespace), RunningPod::FIELDS)
    }

    fn claims(&self, namespace: &str) -> Lookup<&[Claim<'_>]> {
        self.list(&self.claims, Collection::new("", "PersistentVolumeClaim").within(namespace), Claim::FIELDS)
    }

    fn node_pools(&self) -> Lookup<&[NodePool<'_>]> {
        self.list(&self.node_pools, Collection::new("karpenter.sh", "NodePool"), NodePool::FIELDS)
    }
}
