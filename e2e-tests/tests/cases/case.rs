//! The format of `cases/*.yaml`.

use pod_placement_e2e::merged;
use pod_placement_harness::request;
use pod_placement_model::generate::{self, pruned};
use pod_placement_model::meaning::{HOSTNAME, REQUIRED, ZONE};
use serde::Deserialize;
use serde_json::{Value, json};

/// One request. The first word of its name is the expected verdict: `accepts` (untouched and in
/// silence), `mutates`, `warns`, `rejects`, or `refuses` for the settings. The exact answer is in the
/// `.golden` file beside the cases.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Case {
    pub name: String,
    pub settings: Value,
    /// By default a Pod. It may set `kind`, `name`, `labels`, `owner`, `metadata`, `replicas`, the
    /// pod's `spec`, its required node selector `terms`, and a merge `patch` for anything else.
    #[serde(default)]
    object: Value,
    /// Makes it an update, from `object` with these fields replaced.
    old: Option<serde_json::Map<String, Value>>,
    /// Makes it a write to the `scale` subresource of `object`.
    scale_to: Option<u32>,
    namespace: Option<String>,
    /// The request's `userInfo`.
    user: Option<Value>,
    /// A merge patch for the request.
    request: Option<Value>,
    namespace_metadata: Option<Value>,
    /// Each may set `zone`, `labels`, `taints` and `unschedulable`.
    #[serde(default)]
    nodes: Vec<Value>,
    /// Makes every host call fail.
    pub host_error: Option<HostError>,
}

#[derive(Clone, Copy, Deserialize)]
pub enum HostError {
    NotGranted,
    Forbidden,
}

impl Case {
    pub fn request(&self) -> Value {
        let object = build(&self.object);
        let mut request = request::create(object.clone(), self.namespace(), Some("dev"));
        if let Some(changes) = &self.old {
            let mut old = self.object.as_object().cloned().unwrap_or_default();
            old.extend(changes.clone());
            request = request::update(request, build(&old.into()));
        }
        if let Some(replicas) = self.scale_to {
            let scale =
                |replicas| json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "spec": {"replicas": replicas}});
            request["object"] = scale(json!(replicas));
            request = request::update(request, scale(object["spec"]["replicas"].clone()));
            request =
                merged(request, json!({"subResource": "scale", "kind": {"group": "autoscaling", "kind": "Scale"}}));
        }
        if let Some(user) = &self.user {
            request["userInfo"] = user.clone();
        }
        merged(request, self.request.clone().unwrap_or(json!({})))
    }

    /// What the host can read.
    pub fn cluster(&self) -> Vec<Value> {
        let nodes = self.nodes.iter().enumerate().map(|(index, given)| {
            let name = format!("n{index}");
            let labels = merged(json!({HOSTNAME: name, ZONE: given["zone"]}), or(&given["labels"], json!({})));
            pruned(json!({"kind": "Node", "metadata": {"name": name, "labels": labels}, "spec": given}))
        });
        let namespace = self.namespace_metadata.clone().map(
            |metadata| json!({"kind": "Namespace", "metadata": merged(metadata, json!({"name": self.namespace()}))}),
        );
        nodes.chain(namespace).chain([build(&self.object)]).collect()
    }

    fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or("shop")
    }
}

fn or(given: &Value, default: Value) -> Value {
    if given.is_null() { default } else { given.clone() }
}

fn build(given: &Value) -> Value {
    let mut spec = merged(json!({"containers": [{"name": "main", "image": "web:1"}]}), or(&given["spec"], json!({})));
    if given["terms"].is_array() {
        spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"] = given["terms"].clone();
    }
    let template = json!({"metadata": {"labels": or(&given["labels"], json!({"app": "web"}))}, "spec": spec});
    let object =
        generate::object(given["kind"].as_str().unwrap_or("Pod"), given["name"].as_str().unwrap_or("web"), &template);
    let owners = given["owner"].as_str().map(|kind| json!([{"kind": kind, "name": "web", "controller": true}]));
    let extras = pruned(json!({
        "metadata": merged(json!({"ownerReferences": owners}), or(&given["metadata"], json!({}))),
        "spec": {"replicas": given["replicas"]},
    }));
    merged(merged(object, extras), or(&given["patch"], json!({})))
}
