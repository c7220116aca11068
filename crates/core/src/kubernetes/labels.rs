//! A map of strings: labels, annotations or a `nodeSelector`.

use serde::Deserialize;

use crate::json::{Entries, Text};

const MOST_SCANNED: usize = 64;

/// Sorted by key. Kubernetes writes them so, which makes the labels of thousands of nodes quick to read.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Option<Entries<'a, Text<'a>>>", bound = "'de: 'a")]
pub struct Labels<'a>(Vec<(Text<'a>, Text<'a>)>);

impl<'a> Labels<'a> {
    pub fn get(&self, key: &str) -> Option<&str> {
        if self.0.len() > MOST_SCANNED {
            return self.find(key).ok().map(|index| &*self.0[index].1);
        }
        // Keys share long prefixes, so their lengths and last bytes tell them apart sooner than a search does.
        let may_be = |each: &str| each.len() == key.len() && each.as_bytes().last() == key.as_bytes().last();
        self.iter().find(|&(each, _)| may_be(each) && each == key).map(|(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn insert(&mut self, key: impl Into<Text<'a>>, value: impl Into<Text<'a>>) {
        let entry = (key.into(), value.into());
        match self.find(&entry.0) {
            Ok(index) => self.0[index] = entry,
            Err(index) => self.0.insert(index, entry),
        }
    }

    /// With no value, removes the key.
    pub fn set(&mut self, key: &'a str, value: Option<String>) {
        match value {
            Some(value) => self.insert(key, value),
            None => self.remove(key),
        }
    }

    pub fn remove(&mut self, key: &str) {
        self.0.retain(|(each, _)| **each != *key);
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }

    fn find(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(each, _)| (**each).cmp(key))
    }
}

impl<'a> From<Option<Entries<'a, Text<'a>>>> for Labels<'a> {
    fn from(written: Option<Entries<'a, Text<'a>>>) -> Self {
        let mut entries = written.map_or(Vec::new(), |written| written.0);
        if !entries.is_sorted_by(|left, right| left.0 < right.0) {
            // As in Kubernetes, the last of a repeated key counts.
            entries.reverse();
            entries.sort_by(|left, right| left.0.cmp(&right.0));
            entries.dedup_by(|later, earlier| later.0 == earlier.0);
        }
        Self(entries)
    }
}

#[cfg(test)]
mod tests {
    use super::Labels;

    #[test]
    fn reads_keys_in_any_order_and_keeps_the_last_of_a_repeated_one() {
        let mut labels: Labels<'_> = serde_json::from_str(r#"{"c": "1", "a": "2", "c": "3"}"#).unwrap();
        labels.insert("b", "4");
        assert_eq!(Vec::from_iter(labels.iter()), [("a", "2"), ("b", "4"), ("c", "3")]);
        assert_eq!([labels.get("c"), labels.get("d")], [Some("3"), None]);
    }

    #[test]
    fn finds_each_key_among_few_or_many() {
        let mut labels = Labels::default();
        for number in 0..100 {
            labels.insert(number.to_string(), number.to_string());
            assert!(labels.iter().all(|(key, value)| labels.get(key) == Some(value)) && !labels.has("100"));
        }
    }
}
