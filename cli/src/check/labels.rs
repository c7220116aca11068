//! Near misses of the labels that Kubernetes itself puts on nodes.

use pod_placement_core::Finding;
use pod_placement_core::kubernetes::names::{DEPRECATED_LABELS, HOSTNAME, KARPENTER_POOL, REGION, ZONE};
use pod_placement_core::message::Quoted;
use serde_json::Value;

use super::slip_for;
use crate::settings::strings;

const ARCHITECTURE: &str = "kubernetes.io/arch";
const SYSTEM: &str = "kubernetes.io/os";
const KEYS: [&str; 8] = [
    HOSTNAME,
    ZONE,
    REGION,
    ARCHITECTURE,
    SYSTEM,
    "node.kubernetes.io/instance-type",
    KARPENTER_POOL,
    "karpenter.sh/capacity-type",
];
/// What a `topologyKey` may be short for.
const SHORT_KEYS: [&str; 2] = ["zone", "hostname"];
/// A key, what other tools call one of its values, and what a kubelet does.
const VALUES: [(&str, &str, &str); 6] = [
    (ARCHITECTURE, "x86_64", "amd64"),
    (ARCHITECTURE, "x86-64", "amd64"),
    (ARCHITECTURE, "x64", "amd64"),
    (ARCHITECTURE, "aarch64", "arm64"),
    (SYSTEM, "Linux", "linux"),
    (SYSTEM, "Windows", "windows"),
];

pub fn doubts(layer: &Value) -> Vec<Finding> {
    let mut found = Vec::new();
    let mut doubt = |path: String, message: Option<String>| {
        found.extend(message.map(|message| Finding::warning("label-mistyped", path, message)));
    };
    doubt("zoneKey".into(), layer["zoneKey"].as_str().and_then(|key| mistyped(key, &KEYS)));
    for list in ["spread", "antiAffinity"] {
        for (index, entry) in layer[list].as_array().into_iter().flatten().enumerate() {
            let is_short = |key: &&str| SHORT_KEYS.iter().any(|short| short.eq_ignore_ascii_case(key));
            let key = entry["topologyKey"].as_str().filter(|key| !is_short(key));
            let message = key.and_then(|key| mistyped(key, &[&KEYS[..], &SHORT_KEYS].concat()));
            doubt(format!("{list}[{index}].topologyKey"), message);
        }
    }
    for map in ["require", "prefer", "deny"] {
        for (key, entry) in layer["nodes"][map].as_object().into_iter().flatten() {
            doubt(format!("nodes.{map}"), mistyped(key, &KEYS));
            for value in strings(entry.get("values").unwrap_or(entry)) {
                let known = VALUES.iter().find(|&&(label, other, _)| (label, other) == (&**key, value));
                let message = known.map(|(.., right)| format!("no node has {key}={value}; write {right}"));
                doubt(format!("nodes.{map}"), message);
            }
        }
    }
    found
}

fn mistyped(key: &str, known: &[&'static str]) -> Option<String> {
    match DEPRECATED_LABELS.iter().find(|(old, _)| *old == key) {
        Some((_, new)) => Some(format!("{} is deprecated; use {}", Quoted(key), Quoted(new))),
        None => slip_for(key, known).map(|meant| format!("{} looks like a slip for {}", Quoted(key), Quoted(meant))),
    }
}
