//! A cluster that holds just the given objects.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Age, Cluster, Lookup, Unavailable};
use crate::kubernetes::{Claim, Kind, Namespace, Node, NodePool, Object, RunningPod, RuntimeClass, Volume};
use crate::message::Quoted;

const CLUSTER_WIDE: [&str; 5] = ["Namespace", "Node", "NodePool", "PersistentVolume", "RuntimeClass"];

#[derive(Clone, Copy)]
pub struct Stored<'a> {
    pub kind: &'a str,
    /// Ignored for a kind that has none.
    pub namespace: &'a str,
    pub name: &'a str,
    pub json: &'a RawValue,
}

/// Each list is parsed once, when it is first asked for.
#[derive(Default)]
pub struct Snapshot<'a> {
    /// By kind, namespace and name.
    objects: BTreeMap<(&'a str, &'a str, &'a str), &'a RawValue>,
    nodes: Parsed<Node<'a>>,
    node_pools: Parsed<NodePool<'a>>,
    namespaced: BTreeMap<&'a str, (Parsed<RunningPod<'a>>, Parsed<Claim<'a>>)>,
}

type Parsed<T> = OnceLock<Lookup<Vec<T>>>;

/// Where two objects have the same kind, namespace and name, the last wins.
impl<'a> FromIterator<Stored<'a>> for Snapshot<'a> {
    fn from_iter<I: IntoIterator<Item = Stored<'a>>>(objects: I) -> Self {
        let mut snapshot = Self::default();
        for Stored { kind, namespace, name, json } in objects {
            let namespace = if CLUSTER_WIDE.contains(&kind) { "" } else { namespace };
            snapshot.objects.insert((kind, namespace, name), json);
            snapshot.namespaced.entry(namespace).or_default();
        }
        snapshot
    }
}

impl<'a> Snapshot<'a> {
    fn find<'s>(&'s self, kind: &'s str, namespace: &str, name: &str) -> Lookup<&'s RawValue> {
        let objects: &BTreeMap<(&str, &str, &str), &'s RawValue> = &self.objects;
        objects.get(&(kind, namespace, name)).copied().ok_or(Unavailable::NotFound)
    }

    fn get<'s, T: Deserialize<'s>>(&'s self, kind: &'s str, name: &str) -> Lookup<T> {
        serde_json::from_str(self.find(kind, "", name)?.get()).map_err(Unavailable::unreadable)
    }

    fn list<'s, T: Deserialize<'a>>(&self, parsed: &'s Parsed<T>, kind: &str, namespace: &str) -> Lookup<&'s [T]> {
        let parse = || {
            let objects: &BTreeMap<(&str, &str, &str), &'a RawValue> = &self.objects;
            let listed = objects.range((kind, namespace, "")..).take_while(|(id, _)| (id.0, id.1) == (kind, namespace));
            let named = |name, fault| Unavailable::Unreadable(format!("{}: {fault}", Quoted(name)));
            listed.map(|(id, &json)| serde_json::from_str(json.get()).map_err(|fault| named(id.2, fault))).collect()
        };
        parsed.get_or_init(parse).as_deref().map_err(Clone::clone)
    }
}

impl Cluster for Snapshot<'_> {
    fn namespace(&self, name: &str) -> Lookup<Namespace<'_>> {
        self.get("Namespace", name)
    }

    fn runtime_class(&self, name: &str) -> Lookup<RuntimeClass<'_>> {
        self.get("RuntimeClass", name)
    }

    fn object(&self, kind: Kind<'static>, namespace: &str, name: &str, _: Age) -> Lookup<Object<'_>> {
        Object::read(kind, self.find(kind.name(), namespace, name)?).map_err(Unavailable::unreadable)
    }

    fn node(&self, name: &str) -> Lookup<Node<'_>> {
        self.get("Node", name)
    }

    fn volume(&self, name: &str) -> Lookup<Volume> {
        self.get("PersistentVolume", name)
    }

    /// No cluster has no nodes, so a snapshot without any has left them out.
    fn nodes(&self) -> Lookup<&[Node<'_>]> {
        let nodes = self.list(&self.nodes, "Node", "")?;
        if nodes.is_empty() { Err(Unavailable::unreadable("the input has none")) } else { Ok(nodes) }
    }

    fn pods(&self, namespace: &str) -> Lookup<&[RunningPod<'_>]> {
        self.namespaced.get(namespace).map_or(Ok(&[]), |(pods, _)| self.list(pods, "Pod", namespace))
    }

    fn claims(&self, namespace: &str) -> Lookup<&[Claim<'_>]> {
        let list = |(_, claims)| self.list(claims, "PersistentVolumeClaim", namespace);
        self.namespaced.get(namespace).map(|(pods, claims)| (pods, claims)).map_or(Ok(&[]), list)
    }

    fn node_pools(&self) -> Lookup<&[NodePool<'_>]> {
        self.list(&self.node_pools, "NodePool", "")
    }
}
