//! Reads a document in one pass, opening only what a shape names.

use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Number;

use super::{Json, Text};

/// No real object comes near this, in one list or one map.
const MOST_ENTRIES: usize = 100_000;

/// What to open while reading. On a list, it applies to each item.
#[derive(Clone, Copy)]
pub enum Shape {
    /// Any field that is not listed stays raw.
    Only(&'static [(&'static str, Shape)]),
    Everything,
}

impl Shape {
    /// An object whose fields all stay raw.
    pub const FLAT: Self = Self::Only(&[]);

    fn of_field(self, key: &str) -> Option<Self> {
        match self {
            Self::Only(fields) => fields.iter().find(|(name, _)| *name == key).map(|&(_, shape)| shape),
            Self::Everything => Some(self),
        }
    }
}

fn push<T, E: Error>(entries: &mut Vec<T>, entry: T) -> Result<(), E> {
    if entries.len() == MOST_ENTRIES {
        return Err(E::custom(format_args!("a list or map is over the limit of {MOST_ENTRIES} entries")));
    }
    entries.push(entry);
    Ok(())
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
            let value = match self.of_field(&key) {
                Some(shape) => map.next_value_seed(shape)?,
                None => Json::Raw(map.next_value()?),
            };
            push(&mut fields, (key, value))?;
        }
        Ok(Json::Object(fields))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Json<'a>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self)? {
            push(&mut items, item)?;
        }
        Ok(Json::List(items))
    }

    fn visit_unit<E: Error>(self) -> Result<Json<'a>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Json<'a>, E> {
        Ok(Json::Bool(value))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Json<'a>, E> {
        Ok(Json::Number(Box::new(value.into())))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Json<'a>, E> {
        Ok(Json::Number(Box::new(value.into())))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Json<'a>, E> {
        Ok(Number::from_f64(value).map(Box::new).map_or(Json::Null, Json::Number))
    }

    fn visit_borrowed_str<E: Error>(self, value: &'a str) -> Result<Json<'a>, E> {
        Ok(Json::Text(value.into()))
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<Json<'a>, E> {
        Ok(Json::Text(value.to_owned().into()))
    }
}
