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

/// Each changed field of a pod's spec, in full.
pub fn placement(before: &Value, after: &Value) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for field in FIELDS.into_iter().filter(|field| before[field] != after[field]) {
        all.extend(lines(&yaml(field, &before[field])?, &yaml(field, &after[field])?));
    }
    Ok(all)
}

/// Every line, with `+`, `-` or a space before it.
pub fn lines(old: &str, new: &str) -> Vec<String> {
    let diff = TextDiff::from_lines(old, new);
    diff.iter_all_changes().map(|change| format!("{} {}", change.tag(), change.value().trim_end())).collect()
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
