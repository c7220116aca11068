//! What a pod's placement means, found by trying every taint and node in the universe.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use pod_placement_harness::request::text;
use serde_json::{Value, json};

pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const NOT_READY: &str = "node.kubernetes.io/not-ready";
pub const GPU: &str = "nvidia.com/gpu";
pub const POD_INDEX: &str = "apps.kubernetes.io/pod-index";
pub const RECORD: &str = "pod-placement/added";
pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
pub const NODE_KEYS: [&str; 3] = ["pool", "disk", "generation"];

/// Key, value and effect.
pub type Taint<'a> = [&'a str; 3];

/// A JSON list's items, or none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn tolerates(toleration: &Value, [key, value, effect]: Taint<'_>) -> bool {
    ["", key].contains(&text(&toleration["key"]))
        && ["", effect].contains(&text(&toleration["effect"]))
        && (toleration["operator"] == "Exists" || text(&toleration["value"]) == value)
}

/// Every taint of the universe that one of these tolerates.
pub fn tolerated(tolerations: &[Value]) -> BTreeSet<Taint<'static>> {
    let mut taints = BTreeSet::new();
    for key in ["sku", "spot", "other", NOT_READY, GPU] {
        for value in ["", "a", "b", "c"] {
            taints.extend(["NoSchedule", "NoExecute", "PreferNoSchedule"].map(|effect| [key, value, effect]));
        }
    }
    taints.retain(|taint| tolerations.iter().any(|toleration| tolerates(toleration, *taint)));
    taints
}

/// The `metadata` of every node in the universe.
pub static NODES: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let letters = [None, Some("a"), Some("b"), Some("c"), Some("d")];
    let mut nodes = Vec::new();
    for (pool, disk) in letters.into_iter().flat_map(|pool| letters.map(|disk| (pool, disk))) {
        for generation in [None, Some("2"), Some("3"), Some("4"), Some("04"), Some("5"), Some("6"), Some("x")] {
            let labels = json!({"pool": pool, "disk": disk, "generation": generation});
            nodes.extend(["n0", "n1"].map(|name| json!({"name": name, "labels": labels})));
        }
    }
    nodes
});

fn holds(requirement: &Value, label: &Value) -> bool {
    let values = items(&requirement["values"]);
    let numbers = || text(label).parse::<i64>().ok().zip(text(&values[0]).parse::<i64>().ok());
    match text(&requirement["operator"]) {
        "In" => values.contains(label),
        "NotIn" => !values.contains(label),
        "Exists" => !label.is_null(),
        "DoesNotExist" => label.is_null(),
        "Gt" => numbers().is_some_and(|(number, bound)| number > bound),
        _ => numbers().is_some_and(|(number, bound)| number < bound),
    }
}

/// Whether the pod spec's `nodeSelector` and required node affinity admit a node with this `metadata`.
pub fn selects(spec: &Value, node: &Value) -> bool {
    let meets = |term: &Value| {
        let (labels, fields) = (items(&term["matchExpressions"]), items(&term["matchFields"]));
        labels.len() + fields.len() > 0
            && labels.iter().all(|each| holds(each, &node["labels"][text(&each["key"])]))
            && fields.iter().all(|each| holds(each, &node["name"]))
    };
    let required = &spec["affinity"]["nodeAffinity"][REQUIRED];
    spec["nodeSelector"].as_object().into_iter().flatten().all(|(key, value)| node["labels"][key] == *value)
        && (required.is_null() || items(&required["nodeSelectorTerms"]).iter().any(meets))
}

/// The indexes in [`NODES`] that the pod spec selects.
pub fn selected(spec: &Value) -> BTreeSet<usize> {
    (0..NODES.len()).filter(|&index| selects(spec, &NODES[index])).collect()
}
