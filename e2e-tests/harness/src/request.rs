//! Builds the AdmissionRequests that the API server would send.

use pod_placement_cli::request::group_and_version;
pub use pod_placement_cli::request::{template_of, text};
use serde_json::{Value, json};

/// A request from `user` to create the object. No user makes it a background audit.
pub fn create(object: Value, namespace: &str, user: Option<&str>) -> Value {
    let ((group, version), kind) = (group_and_version(&object), text(&object["kind"]));
    let mut request = json!({
        "uid": "00000000-0000-4000-8000-000000000000",
        "kind": {"group": group, "version": version, "kind": kind},
        "resource": {"group": group, "version": version, "resource": format!("{}s", kind.to_lowercase())},
        "name": text(&object["metadata"]["name"]),
        "namespace": namespace,
        "operation": "CREATE",
        "userInfo": user.map_or(json!({}), |name| json!({"username": name})),
    });
    request["object"] = object;
    request
}

/// Turns a request to create into one to update from `old`.
pub fn update(mut request: Value, old: Value) -> Value {
    request["operation"] = "UPDATE".into();
    request["oldObject"] = old;
    request
}

/// The scheduler's request to bind a pod to a node.
pub fn bind(pod: &str, node: &str, namespace: &str) -> Value {
    let binding = json!({"apiVersion": "v1", "kind": "Binding", "metadata": {"name": pod}, "target": {"kind": "Node", "name": node}});
    let mut request = create(binding, namespace, Some("system:kube-scheduler"));
    (request["resource"]["resource"], request["subResource"]) = ("pods".into(), "binding".into());
    request
}

/// The first pod of a workload, or a copy of a Pod, as it reaches admission.
///
/// # Panics
/// If the object cannot be read.
pub fn first_pod(object: &Value) -> Value {
    pod_placement_cli::request::first_pod(object).expect("a readable object")
}
