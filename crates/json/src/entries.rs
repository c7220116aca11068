//! A small map as a list, which is several times quicker to read than a tree.

use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::Text;

/// In the order in which they were written.
pub struct Entries<'a, Value>(pub Vec<(Text<'a>, Value)>);

impl<'de: 'a, 'a, Value: Deserialize<'de>> Deserialize<'de> for Entries<'a, Value> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de: 'a, 'a, Value: Deserialize<'de>> Visitor<'de> for Entries<'a, Value> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
