//! Reads objects that are plain JSON, and makes the pods that their controllers would.

use anyhow::{Result, ensure};
use k8s_openapi::api::core::v1::Toleration;
use pod_placement_core::Cluster;
use pod_placement_core::kubernetes::{Kind, Object, Replica};
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

/// A JSON string's text, or nothing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn group_and_version(object: &Value) -> (&str, &str) {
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

/// The first pod that a workload's controller would create, or a copy of a Pod, as it reaches admission.
pub fn first_pod(object: &Value) -> Result<Value> {
    nth_pod(object, None)
}

/// With no ordinal, the first.
pub fn nth_pod(object: &Value, ordinal: Option<u32>) -> Result<Value> {
    let (json, template) = (to_raw_value(object)?, template_of(object));
    let typed = Object::read(kind_of(object), &json)?;
    let ordinal = ordinal.unwrap_or(typed.first_ordinal());
    let defaults = typed.nth_pod("", ordinal)?.missing_default_tolerations();

    let mut pod =
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": template["metadata"], "spec": template["spec"]});
    if let Some(Replica { name, owner, labels }) = typed.replica(ordinal) {
        let metadata = &mut pod["metadata"];
        (metadata["name"], metadata["ownerReferences"]) = (json!(name), json!([owner]));
        for (key, value) in labels {
            metadata["labels"][key] = value.into();
        }
    }
    let own = pod["spec"]["tolerations"].as_array().into_iter().flatten().cloned();
    pod["spec"]["tolerations"] = own.chain(defaults.iter().map(|each| json!(Toleration::from(each)))).collect();
    Ok(pod)
}

/// Whether the object comes from a cluster.
pub fn is_stored(object: &Value) -> bool {
    object["metadata"]["uid"].is_string()
}

/// A StatefulSet need not start at 0.
pub fn first_ordinal(object: &Value) -> u32 {
    serde_json::from_value(object["spec"]["ordinals"]["start"].clone()).unwrap_or_default()
}

/// The API server merges a RuntimeClass's node selector and tolerations into a Pod before any webhook sees it.
pub fn with_runtime_class(mut pod: Value, cluster: &dyn Cluster) -> Value {
    let class = pod["spec"]["runtimeClassName"].as_str().and_then(|name| cluster.runtime_class(name).ok());
    let Some(scheduling) = class.and_then(|class| class.scheduling) else { return pod };
    for (key, value) in scheduling.node_selector.iter() {
        pod["spec"]["nodeSelector"][key] = value.into();
    }
    if let Some(own) = pod["spec"]["tolerations"].as_array_mut() {
        let added = scheduling.tolerations.into_iter().flatten().map(|each| json!(each));
        own.extend(added.filter(|each| !own.contains(each)).collect::<Vec<_>>());
    }
    pod
}

/// The parts that making a pod writes to. In an exempt namespace the policy would not vouch for them.
pub fn check_shape(object: &Value) -> Result<()> {
    let template = template_of(object);
    let metadata = &template["metadata"];
    for (field, value) in [
        ("spec", &template["spec"]),
        ("metadata", metadata),
        ("metadata.labels", &metadata["labels"]),
        ("metadata.annotations", &metadata["annotations"]),
    ] {
        let path = || [kind_of(object).template_path(), &[field]].concat().join(".");
        ensure!(value.is_object() || (value.is_null() && field != "spec"), "{}: expected a map", path());
    }
    Ok(())
}
