//! Reads a document in one pass, opening only what a shape names.

use std::fmt;

use pod_placement_core::json::Text;
use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};

use super::Json;

/// Opened lists hold containers, and opened maps at most annotations. No real object comes near these.
const MOST_ITEMS: usize = 10_000;
const MOST_FIELDS: usize = 100_000;

/// The fields to open while reading. Any other stays raw. On a list, it applies to each item.
#[derive(Clone, Copy)]
pub struct Shape(pub &'static [(&'static str, Shape)]);

impl Shape {
    /// An object whose fields all stay raw.
    pub const FLAT: Self = Self(&[]);
}

fn within<E: Error>(count: usize, most: usize) -> Result<(), E> {
    if count <= most { Ok(()) } else { Err(E::custom(format_args!("its entries are over the limit of {most}"))) }
}

impl<'a> DeserializeSeed<'a> for Shape {
    type Value = Json<'a>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Json<'a>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

/// Takes a value of any type: the object may be of a kind that the policy does not judge.
impl<'a> Visitor<'a> for Shape {
    type Value = Json<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Json<'a>, A::Error> {
        let mut fields = Vec::new();
        while let Some(key) = map.next_key::<Text<'a>>()? {
            let value = match self.0.iter().find(|(name, _)| *name == &*key) {
                Some(&(_, shape)) => map.next_value_seed(shape)?,
                None => Json::Raw(map.next_value()?),
            };
            fields.push((key, value));
            within(fields.len(), MOST_FIELDS)?;
        }
        Ok(Json::Object(fields))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Json<'a>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self)? {
            items.push(item);
            within(items.len(), MOST_ITEMS)?;
        }
        Ok(Json::List(items))
    }

    fn visit_unit<E: Error>(self) -> Result<Json<'a>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Json<'a>, E> {
        Json::of(&value).map_err(E::custom)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Json<'a>, E> {
        Json::of(&value).map_err(E::custom)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Json<'a>, E> {
        Json::of(&value).map_err(E::custom)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Json<'a>, E> {
        Json::of(&value).map_err(E::custom)
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<Json<'a>, E> {
        Json::of(&value).map_err(E::custom)
    }
}
