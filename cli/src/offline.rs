//! Answers the policy's host calls from a fixed set of objects.

use std::collections::HashMap;

use kubewarden_policy_sdk::host_capabilities::kubernetes::GetResourceRequest;
use pod_placement::Host;
use serde_json::{Value, json};

use crate::request::text;

/// A cluster that holds just the given objects.
pub struct OfflineCluster {
    /// By kind and name.
    objects: HashMap<(String, String), Vec<u8>>,
    nodes: Option<Vec<u8>>,
}

impl OfflineCluster {
    /// Where two objects have the same kind and name, the last wins.
    pub fn new<'a>(objects: impl IntoIterator<Item = &'a Value>) -> Self {
        let key = |object: &Value| (text(&object["kind"]).to_owned(), text(&object["metadata"]["name"]).to_owned());
        let objects: HashMap<_, _> = objects.into_iter().map(|object| (key(object), object)).collect();
        let mut nodes: Vec<_> = objects.iter().filter(|((kind, _), _)| kind == "Node").collect();
        nodes.sort_by_key(|(key, _)| *key);
        let nodes: Vec<_> = nodes.into_iter().map(|(_, node)| Self::masked_node(node)).collect();
        Self {
            nodes: (!nodes.is_empty()).then(|| json!({"items": nodes}).to_string().into_bytes()),
            objects: objects.into_iter().map(|(key, object)| (key, object.to_string().into_bytes())).collect(),
        }
    }

    /// The fields of a Node that the policy asks for.
    pub fn masked_node(node: &Value) -> Value {
        let (metadata, spec) = (&node["metadata"], &node["spec"]);
        json!({
            "metadata": {"name": metadata["name"], "labels": metadata["labels"].as_object().cloned().unwrap_or_default()},
            "spec": {"taints": spec["taints"], "unschedulable": spec["unschedulable"]},
        })
    }

    /// Kubewarden's words for an object that does not exist.
    pub fn not_found(query: &GetResourceRequest) -> String {
        format!("Cannot find {}/{} named '{}'", query.api_version, query.kind, query.name)
    }
}

impl Host for OfflineCluster {
    fn call(&self, operation: &str, query: &[u8]) -> Result<Vec<u8>, String> {
        if operation == "list_resources_all" {
            return self.nodes.clone().ok_or_else(|| "the input has no Nodes".to_owned());
        }
        let query: GetResourceRequest = serde_json::from_slice(query).map_err(|error| error.to_string())?;
        self.objects.get(&(query.kind.clone(), query.name.clone())).cloned().ok_or_else(|| Self::not_found(&query))
    }
}
