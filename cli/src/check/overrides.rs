//! Overrides that match no pod, or do nothing.

use pod_placement_core::Finding;
use pod_placement_core::message::Quoted;
use pod_placement_core::settings::Exempt;
use serde_json::Value;

use super::slip_for;
use crate::settings::strings;

const OWNERS: [&str; 8] =
    ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "Rollout", "None"];
/// What kubectl would take, and what to write for it.
const OTHER_NAMES: [(&str, &str); 12] = [
    ("deploy", "Deployment"),
    ("sts", "StatefulSet"),
    ("ds", "DaemonSet"),
    ("rs", "ReplicaSet"),
    ("rc", "ReplicationController"),
    ("jobs", "Job"),
    ("cj", "Job"),
    ("cronjobs", "Job"),
    ("po", "None"),
    ("pod", "None"),
    ("pods", "None"),
    ("bare", "None"),
];
const BUILT_IN_RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

pub fn doubts(layer: &Value, exempt: &Exempt) -> Vec<Finding> {
    let (matcher, mut found) = (&layer["match"], Vec::new());
    let mut matches_nothing =
        |field: &str, message| found.push(Finding::warning("matches-nothing", format!("match.{field}"), message));
    for kind in strings(&matcher["ownerKinds"]) {
        if let Some(meant) = owner_meant_by(kind) {
            matches_nothing("ownerKinds", format!("{} is no kind of owner; write {meant}", Quoted(kind)));
        }
    }
    for name in strings(&matcher["resources"]).into_iter().filter(|name| !can_be_requested(name)) {
        let message = format!("no pod can request {}; write its full name, such as nvidia.com/gpu", Quoted(name));
        matches_nothing("resources", message);
    }
    let namespaces = strings(&matcher["namespaces"]);
    if !namespaces.is_empty() && namespaces.iter().all(|name| exempt.for_namespace(name).is_some()) {
        matches_nothing("namespaces", "all of these are exempt, so the override never applies".into());
    }
    let mut fields = layer.as_object().into_iter().flatten();
    if fields.all(|(field, value)| ["name", "match"].contains(&&**field) || value.is_null()) {
        let message = "it sets nothing; check the indentation of the fields after it".into();
        found.push(Finding::warning("override-empty", String::new(), message));
    }
    found
}

fn owner_meant_by(kind: &str) -> Option<&'static str> {
    // A static pod's owner is its Node.
    if OWNERS.iter().chain(&["Node"]).any(|owner| owner.eq_ignore_ascii_case(kind)) {
        return None;
    }
    let renamed = OTHER_NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(kind));
    renamed.map(|&(_, owner)| owner).or_else(|| slip_for(kind, &OWNERS))
}

fn can_be_requested(name: &str) -> bool {
    name.contains('/') || name.starts_with("hugepages-") || BUILT_IN_RESOURCES.contains(&name)
}
