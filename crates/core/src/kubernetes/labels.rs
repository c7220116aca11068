//! A map of strings: labels, annotations or a `nodeSelector`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::json::Text;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Option<BTreeMap<Text<'a>, Text<'a>>>", bound = "'de: 'a")]
pub struct Labels<'a>(BTreeMap<Text<'a>, Text<'a>>);

impl<'a> Labels<'a> {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|value| &**value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn insert(&mut self, key: impl Into<Text<'a>>, value: impl Into<Text<'a>>) {
        self.0.insert(key.into(), value.into());
    }

    /// With no value, removes the key.
    pub fn set(&mut self, key: &'a str, value: Option<String>) {
        match value {
            Some(value) => self.insert(key, value),
            None => self.remove(key),
        }
    }

    pub fn remove(&mut self, key: &str) {
        self.0.remove(key);
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }
}

impl<'a> From<Option<BTreeMap<Text<'a>, Text<'a>>>> for Labels<'a> {
    fn from(pairs: Option<BTreeMap<Text<'a>, Text<'a>>>) -> Self {
        Self(pairs.unwrap_or_default())
    }
}
