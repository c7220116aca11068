//! Shows a change to a pod's placement as a diff of compact YAML.

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_saphyr::FlowMap;
use similar::TextDiff;

const FIELDS: [&str; 3] = ["tolerations", "affinity", "topologySpreadConstraints"];
/// Maps under these keys take one line each.
const ONE_LINE: [&str; 6] =
    ["labelSelector", "namespaceSelector", "matchExpressions", "matchFields", "preference", "tolerations"];

/// A copy of just the fields of a pod's spec that the policy can change.
pub fn placement_of(spec: &Value) -> Value {
    FIELDS.into_iter().map(|field| (field, spec[field].clone())).collect()
}

/// Each changed field in full, with `+`, `-` or a space before each line.
pub fn placement(before: &Value, after: &Value) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for field in FIELDS.into_iter().filter(|field| before[field] != after[field]) {
        let (old, new) = (yaml(field, &before[field])?, yaml(field, &after[field])?);
        let diff = TextDiff::from_lines(&old, &new);
        lines.extend(diff.iter_all_changes().map(|change| format!("{} {}", change.tag(), change.value().trim_end())));
    }
    Ok(lines)
}

fn yaml(key: &str, value: &Value) -> Result<String> {
    if value.is_null() {
        return Ok(String::new());
    }
    Ok(serde_saphyr::to_string(&std::collections::BTreeMap::from([(key, Compact { key, value })]))?)
}

struct Compact<'a> {
    key: &'a str,
    value: &'a Value,
}

impl Serialize for Compact<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.value {
            Value::Object(_) if ONE_LINE.contains(&self.key) => FlowMap(self.value).serialize(serializer),
            Value::Object(fields) => {
                serializer.collect_map(fields.iter().map(|(key, value)| (key, Compact { key, value })))
            }
            Value::Array(items) => serializer.collect_seq(items.iter().map(|value| Compact { key: self.key, value })),
            scalar => scalar.serialize(serializer),
        }
    }
}
