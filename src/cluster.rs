//! The only code that calls the host.

use kubewarden_policy_sdk::host_capabilities::kubernetes::{GetResourceRequest, ListAllResourcesRequest};
use serde::{Deserialize, Serialize};

use crate::json::{Fault, utf8};
use crate::kubernetes::names::NAMESPACE_NAME;
use crate::kubernetes::{Labels, Node};
use crate::message::Quoted;

/// No cluster is expected to have this node. Asking for it tests the right to read Nodes.
const PROBE_NODE: &str = "pod-placement-access-probe";

/// Answers Kubewarden's `kubernetes` host calls.
pub trait Host {
    /// Runs `get_resource` or `list_resources_all` with a JSON query.
    ///
    /// # Errors
    /// The host's own words for why it could not.
    fn call(&self, operation: &str, query: &[u8]) -> Result<Vec<u8>, String>;
}

#[cfg(target_arch = "wasm32")]
pub struct Kubewarden;

#[cfg(target_arch = "wasm32")]
impl Host for Kubewarden {
    fn call(&self, operation: &str, query: &[u8]) -> Result<Vec<u8>, String> {
        wapc_guest::host_call("kubewarden", "kubernetes", operation, query).map_err(|error| error.to_string())
    }
}

/// Returns the host's JSON as it came, so that callers can borrow from it.
#[derive(Clone, Copy)]
pub struct Cluster<'h>(pub &'h dyn Host);

impl Cluster<'_> {
    pub fn get(self, group: &str, kind: &str, namespace: Option<&str>, name: &str) -> Result<Vec<u8>, Fault> {
        self.try_get(group, kind, namespace, name).map_err(|error| explain(kind, &error))
    }

    pub fn nodes(self) -> Result<Vec<u8>, Fault> {
        // Without the right to list Nodes, the list call hangs. This call answers at once.
        match self.try_get("", "Node", None, PROBE_NODE) {
            Err(error) if !error.contains("Cannot find v1/Node named") => return Err(explain("Node", &error)),
            _ => {}
        }
        // Each distinct query starts a watch in the host that never stops, so there is only this one.
        let mut field_masks = std::collections::BTreeSet::new();
        field_masks.extend(Node::FIELDS.map(str::to_owned));
        let query = ListAllResourcesRequest {
            api_version: "v1".to_owned(),
            kind: "Node".to_owned(),
            label_selector: None,
            field_selector: None,
            field_masks: Some(field_masks),
        };
        self.call("list_resources_all", &query).map_err(|error| explain("Node", &error))
    }

    fn try_get(self, group: &str, kind: &str, namespace: Option<&str>, name: &str) -> Result<Vec<u8>, String> {
        let query = GetResourceRequest {
            api_version: if group.is_empty() { "v1".to_owned() } else { format!("{group}/v1") },
            kind: kind.to_owned(),
            name: name.to_owned(),
            namespace: namespace.map(str::to_owned),
            disable_cache: false,
            field_masks: None,
        };
        self.call("get_resource", &query)
    }

    fn call(self, operation: &str, query: &impl Serialize) -> Result<Vec<u8>, String> {
        let query = serde_json::to_vec(query).map_err(|error| error.to_string())?;
        self.0.call(operation, &query)
    }
}

/// Names what is missing. The host's error can run to a whole backtrace.
fn explain(kind: &str, error: &str) -> Fault {
    Fault::new(if error.contains("host capability") {
        "the policy server does not grant this policy the kubernetes host capabilities".to_owned()
    } else if error.contains("has not been granted access") {
        format!("add {kind} to the policy's contextAwareResources")
    } else if error.contains("Forbidden") || error.contains("forbidden") {
        format!("RBAC must let the policy server's service account get, list and watch {kind}s")
    } else {
        let first_line = error.lines().next().unwrap_or_default();
        let cause = first_line.trim_start_matches("Host error: ").trim_start_matches("Callback evaluation failure: ");
        format!("the host said {}", Quoted(cause))
    })
}

pub fn read_nodes(json: &[u8]) -> Result<Vec<Node<'_>>, Fault> {
    #[derive(Deserialize)]
    struct List<'a> {
        #[serde(borrow)]
        items: Vec<Node<'a>>,
    }
    // Straight from the text: this is the policy's largest parse, and no person needs a path into it.
    Ok(serde_json::from_str::<List<'_>>(utf8(json)?)?.items)
}

/// A Namespace's labels and annotations.
pub fn read_namespace<'a>(json: &'a [u8], name: &'a str) -> Result<(Labels<'a>, Labels<'a>), Fault> {
    #[derive(Deserialize)]
    struct Namespace<'a> {
        #[serde(borrow)]
        metadata: Metadata<'a>,
    }
    #[derive(Deserialize)]
    struct Metadata<'a> {
        #[serde(borrow)]
        labels: Option<Labels<'a>>,
        #[serde(borrow)]
        annotations: Option<Labels<'a>>,
    }
    let Metadata { labels, annotations } = serde_json::from_str::<Namespace<'_>>(utf8(json)?)?.metadata;
    let mut labels = labels.unwrap_or_default();
    // The API server sets this label, but a manifest under preview does not have it yet.
    labels.insert(NAMESPACE_NAME, name);
    Ok((labels, annotations.unwrap_or_default()))
}
