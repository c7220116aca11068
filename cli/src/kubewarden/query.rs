//! A host call, and the way that Kubewarden answers it.

use serde::Deserialize;
use serde_json::{Value, json};

/// Any of `get_resource`, `list_resources_all` and `list_resources_by_namespace`.
#[derive(Deserialize)]
pub struct Query {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    /// None for a list.
    pub name: Option<String>,
    pub field_masks: Option<Vec<String>>,
}

impl Query {
    pub fn read(query: &[u8]) -> Result<Self, String> {
        serde_json::from_slice(query).map_err(|error| error.to_string())
    }

    pub fn not_found(&self) -> String {
        format!("Cannot find {}/{} named '{}'", self.api_version, self.kind, self.name.as_deref().unwrap_or_default())
    }

    /// The field masks prune everything but `metadata`, which loses only its managed fields.
    pub fn list<'a>(&self, items: impl Iterator<Item = &'a Value>) -> Vec<u8> {
        let masks: Vec<Vec<_>> = self.field_masks.iter().flatten().map(|mask| mask.split('.').collect()).collect();
        let masks: Vec<_> = masks.iter().map(Vec::as_slice).collect();
        let item = |object: &Value| {
            let mut item = masked(object, &masks);
            item["metadata"] = object["metadata"].clone();
            item["metadata"].as_object_mut().map(|metadata| metadata.remove("managedFields"));
            item
        };
        json!({"items": items.map(item).collect::<Value>()}).to_string().into_bytes()
    }
}

fn masked(value: &Value, masks: &[&[&str]]) -> Value {
    match value {
        _ if masks.iter().all(|mask| mask.is_empty()) => value.clone(),
        Value::Array(items) => items.iter().map(|item| masked(item, masks)).collect(),
        Value::Object(fields) => {
            let below = |key: &str| -> Vec<_> {
                masks
                    .iter()
                    .filter_map(|mask| mask.split_first().filter(|(first, _)| **first == key).map(|(_, rest)| rest))
                    .collect()
            };
            let kept =
                fields.iter().map(|(key, value)| (key, value, below(key))).filter(|(.., masks)| !masks.is_empty());
            kept.map(|(key, value, masks)| (key.clone(), masked(value, &masks))).collect()
        }
        scalar => scalar.clone(),
    }
}
