//! Answers the policy's host calls from a fixed set of objects.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use pod_placement::host::{Host, PROBE};
use serde_json::Value;

use super::query::Query;
use crate::request::text;

/// A cluster that holds just the given objects. One that names no namespace is in all of them.
pub struct OfflineCluster {
    /// By kind, name and namespace.
    objects: BTreeMap<[String; 3], Value>,
    /// By query, so that a benchmark times the module and not this.
    lists: Mutex<HashMap<Vec<u8>, Vec<u8>>>,
}

impl OfflineCluster {
    pub fn new<'a>(objects: impl IntoIterator<Item = &'a Value>) -> Self {
        let key = |object: &Value| {
            [&object["kind"], &object["metadata"]["name"], &object["metadata"]["namespace"]]
                .map(|it| text(it).to_owned())
        };
        Self {
            objects: objects.into_iter().map(|object| (key(object), object.clone())).collect(),
            lists: Mutex::default(),
        }
    }
}

impl Host for OfflineCluster {
    fn call(&self, _: &str, written: &[u8]) -> Result<Vec<u8>, String> {
        let query = Query::read(written)?;
        let first = [query.kind.clone(), query.name.clone().unwrap_or_default(), String::new()];
        let mut found = self.objects.range(first..).take_while(|([kind, name, _], _)| {
            *kind == query.kind && query.name.as_ref().is_none_or(|wanted| wanted == name)
        });
        let is_in_scope = |([.., namespace], _): &(&[String; 3], _)| {
            namespace.is_empty() || query.namespace.as_ref().is_none_or(|wanted| wanted == namespace)
        };
        match query.name.as_deref() {
            Some(PROBE) => Ok(query.list([].iter())),
            Some(_) => found
                .find(is_in_scope)
                .map(|(_, object)| object.to_string().into_bytes())
                .ok_or_else(|| query.not_found()),
            None => {
                let mut lists = self.lists.lock().map_err(|error| error.to_string())?;
                let list = || query.list(found.filter(is_in_scope).map(|(_, object)| object));
                Ok(lists.entry(written.to_vec()).or_insert_with(list).clone())
            }
        }
    }
}
