//! Builds the AdmissionRequests that the API server would send.

use serde_json::{Value, json};

use crate::request::{group_and_version, text};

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

/// Turns a request to create a workload into a write to its `scale` subresource.
pub fn scale(mut request: Value, replicas: u32) -> Value {
    let scale =
        |replicas: &Value| json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "spec": {"replicas": replicas}});
    let old = scale(&request["object"]["spec"]["replicas"]);
    (request["object"], request["subResource"]) = (scale(&replicas.into()), "scale".into());
    request["kind"] = json!({"group": "autoscaling", "version": "v1", "kind": "Scale"});
    update(request, old)
}
