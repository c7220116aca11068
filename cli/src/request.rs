//! Builds the AdmissionRequests that the API server would send.

use pod_placement::{JobOptions, Kind};
use serde_json::{Value, json};

/// A JSON string's text, or nothing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn group_and_version(object: &Value) -> (&str, &str) {
    let api_version = text(&object["apiVersion"]);
    api_version.split_once('/').unwrap_or(("", api_version))
}

/// The object's kind, as the policy sees it.
pub fn kind_of(object: &Value) -> Kind<'_> {
    Kind::new(group_and_version(object).0, text(&object["kind"]))
}

/// The Pod itself, or the workload's pod template.
pub fn template_of(object: &Value) -> &Value {
    kind_of(object).template_path().iter().fold(object, |value, key| &value[key])
}

/// The reference to the object's controller, if it has one.
pub fn controller_of(object: &Value) -> Option<&Value> {
    object["metadata"]["ownerReferences"].as_array()?.iter().find(|owner| owner["controller"] == true)
}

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

/// The first pod that a workload's controller would create, or a copy of a Pod, as it reaches
/// admission. The template's `metadata`, labels and `spec` must be maps or missing.
pub fn first_pod(object: &Value) -> Value {
    let (kind, template) = (kind_of(object), template_of(object));
    let mut pod = json!({"apiVersion": "v1", "kind": "Pod"});
    (pod["metadata"], pod["spec"]) = (template["metadata"].clone(), template["spec"].clone());
    let job_spec = if kind == Kind::CronJob { &object["spec"]["jobTemplate"]["spec"] } else { &object["spec"] };
    let job = JobOptions {
        manual_selector: job_spec["manualSelector"] == true,
        indexed: job_spec["completionMode"] == "Indexed",
    };
    let workload = text(&object["metadata"]["name"]);
    if let Some(replica) = kind.replica(workload, job) {
        let metadata = &mut pod["metadata"];
        metadata["name"] = json!(replica.name);
        metadata["ownerReferences"] = json!([{"kind": replica.owner_kind, "name": workload, "controller": true}]);
        for (key, value) in replica.labels {
            metadata["labels"][key] = value.into();
        }
    }
    add_default_tolerations(&mut pod["spec"]);
    pod
}

/// What the DefaultTolerationSeconds plugin does before any webhook runs.
fn add_default_tolerations(spec: &mut Value) {
    if spec["tolerations"].is_null() {
        spec["tolerations"] = json!([]);
    }
    let Some(tolerations) = spec["tolerations"].as_array_mut() else { return };
    for key in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
        let decides =
            |own: &Value| [key, ""].contains(&text(&own["key"])) && ["NoExecute", ""].contains(&text(&own["effect"]));
        if !tolerations.iter().any(decides) {
            tolerations
                .push(json!({"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}));
        }
    }
}
