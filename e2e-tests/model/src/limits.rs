//! The limits that generated settings put on one pod, read straight from their JSON.

use std::collections::BTreeSet;

use pod_placement_harness::request::{template_of, text};
use serde_json::{Value, json};

use crate::generate::{NODE_SELECTOR, OPT_IN, WHITELIST};
use crate::meaning::{GPU, NODE_KEYS, NODES, NOT_READY, POD_INDEX, Taint, items, tolerated};

pub struct Limits<'a> {
    /// The base, then each matching override.
    layers: Vec<&'a Value>,
    annotations: &'a Value,
    requests_gpu: bool,
    tier: Value,
    ordinal: Option<usize>,
}

impl<'a> Limits<'a> {
    /// For a bare Pod or a DaemonSet.
    pub fn new(settings: &'a Value, namespace: &'a Value, object: &Value) -> Self {
        let template = template_of(object);
        let (labels, gpus) =
            (&template["metadata"]["labels"], &template["spec"]["containers"][0]["resources"]["limits"][GPU]);
        let (requests_gpu, ordinal) = (gpus == "1", text(&labels[POD_INDEX]).parse().ok());
        let matches = |matcher: &Value| {
            matcher["namespaces"] == "sh*"
                || (matcher["podSelector"].is_object() && labels["app"] == "web")
                || (matcher["podAnnotations"].is_object() && template["metadata"]["annotations"][OPT_IN] == "yes")
                || (matcher["firstReplicas"].is_number() && object["kind"] == "Pod" && ordinal.unwrap_or(0) < 2)
                || (matcher["resources"].is_array() && requests_gpu)
                || (matcher["namespaceSelector"].is_object() && namespace["metadata"]["labels"]["team"] == "a")
        };
        let overrides = items(&settings["overrides"]).iter().filter(|each| matches(&each["match"]));
        let annotations =
            if settings["namespaceAnnotations"] == true { &namespace["metadata"]["annotations"] } else { &Value::Null };
        let layers = [settings].into_iter().chain(overrides).collect();
        Self { layers, annotations, requests_gpu, tier: labels["tier"].clone(), ordinal }
    }

    pub fn last(&self, pointer: &str) -> &'a Value {
        self.layers.iter().rev().find_map(|layer| layer.pointer(pointer)).unwrap_or(&Value::Null)
    }

    /// Of these tolerated taints, those that the limits forbid.
    pub fn forbidden(&self, mut taints: BTreeSet<Taint<'static>>) -> BTreeSet<Taint<'static>> {
        let mut granted = Vec::new();
        for add in self.layers.iter().filter_map(|layer| layer["tolerations"]["add"].as_array()) {
            if add.is_empty() {
                granted.clear();
            }
            granted.extend_from_slice(add);
        }
        granted.push(json!({"key": NOT_READY, "operator": "Exists", "effect": "NoExecute"}));
        let (granted, denied) = (tolerated(&granted), tolerated(items(self.last("/tolerations/deny"))));

        let whitelist: Vec<Value> = serde_json::from_str(text(&self.annotations[WHITELIST])).unwrap_or_default();
        let lists = [self.last("/tolerations/allow").as_array(), Some(&whitelist).filter(|list| !list.is_empty())];
        let allowed: Vec<_> = lists.into_iter().flatten().map(|list| tolerated(list)).collect();
        taints.retain(|taint| {
            let earned = self.requests_gpu && taint[0] == GPU && taint[2] == "NoSchedule";
            !granted.contains(taint)
                && (denied.contains(taint) || !(earned || allowed.iter().all(|list| list.contains(taint))))
        });
        taints
    }

    /// The indexes in [`NODES`] that are within the limits.
    pub fn permitted_nodes(&self) -> BTreeSet<usize> {
        let pinned: Vec<_> =
            text(&self.annotations[NODE_SELECTOR]).split(',').filter_map(|pair| pair.split_once('=')).collect();
        let by_key = NODE_KEYS.map(|key| {
            (key, self.picked(self.last(&format!("/nodes/require/{key}"))), self.last(&format!("/nodes/deny/{key}")))
        });
        let permits = |labels: &Value| {
            pinned.iter().all(|(key, value)| labels[key.trim()] == value.trim())
                && by_key.iter().all(|(key, require, deny)| {
                    describes(require, &labels[key]) != Some(false) && describes(deny, &labels[key]) != Some(true)
                })
        };
        (0..NODES.len()).filter(|&index| permits(&NODES[index]["labels"])).collect()
    }

    /// What `fromLabel` or `byIndex` comes to for this pod.
    fn picked(&self, setting: &Value) -> Value {
        let (among, by_index) = (&setting["among"], items(&setting["byIndex"]));
        match (setting.is_object(), self.ordinal) {
            (false, _) => setting.clone(),
            (_, Some(ordinal)) if !by_index.is_empty() => by_index[ordinal % by_index.len()].clone(),
            _ if !by_index.is_empty() => by_index.into(),
            _ if among.is_null() || items(among).contains(&self.tier) => self.tier.clone(),
            _ => among.clone(),
        }
    }
}

/// Whether a value from a `nodes` map describes the label. None if it is unset or dropped.
fn describes(setting: &Value, label: &Value) -> Option<bool> {
    let number = text(label).parse::<i64>().ok();
    Some(match setting {
        Value::Null => return None,
        Value::Array(values) if values.is_empty() => return None,
        Value::Array(values) => values.iter().any(|value| describes(value, label) == Some(true)),
        Value::Number(value) => *label == value.to_string(),
        _ if setting == "*" => !label.is_null(),
        _ if setting == ">3" => number.is_some_and(|number| number > 3),
        _ if setting == "<5" => number.is_some_and(|number| number < 5),
        _ => setting == label,
    })
}
