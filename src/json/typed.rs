//! Turns part of a document into a typed value.
//!
//! Going through the tree, and not straight from text, puts the field's path in every fault, keeps
//! one copy of the JSON parser in the module, and refuses a list where a struct is expected. Left
//! alone, serde would read `tolerations: [a, b, c]` as `add`, `allow` and `deny`.

use std::borrow::Cow;
use std::vec::IntoIter;

use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use super::{Fault, Json, Shape, Text, Within, at_most};

/// More than an object of 3 MiB can hold, unless the items are nearly empty.
const LONGEST_LIST: usize = 100_000;

impl<'a> Json<'a> {
    fn parsed(self) -> Result<Self, Fault> {
        match self {
            Self::Raw(raw) => Self::read(raw.get(), Shape::Everything),
            parsed => Ok(parsed),
        }
    }
}

impl<'a> Deserializer<'a> for Json<'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.parsed()? {
            Self::Bool(value) => visitor.visit_bool(value),
            Self::Number(number) => match (number.as_i64(), number.as_u64()) {
                (Some(number), _) => visitor.visit_i64(number),
                (_, Some(number)) => visitor.visit_u64(number),
                _ => Err(Fault::new(format_args!(
                    "{number} is not a whole number of 64 bits; if it is text, put it in quotes"
                ))),
            },
            text @ Self::Text(_) => text.deserialize_str(visitor),
            list @ Self::List(_) => list.deserialize_seq(visitor),
            object @ Self::Object(_) => object.deserialize_map(visitor),
            _ => visitor.visit_unit(),
        }
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.parsed()? {
            Self::Text(Text(Cow::Borrowed(text))) => visitor.visit_borrowed_str(text),
            Self::Text(Text(Cow::Owned(text))) => visitor.visit_string(text),
            other => Err(other.is_not(&"a string")),
        }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.parsed()? {
            Self::List(items) => visitor.visit_seq(Items::new(items)?),
            other => Err(other.is_not(&"a list")),
        }
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.parsed()? {
            Self::Object(fields) => visitor.visit_map(Fields { rest: fields.into_iter(), current: None }),
            other => Err(other.is_not(&"a map")),
        }
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, fields: &[&str], visitor: V) -> Result<V::Value, Fault> {
        match self.parsed()? {
            object @ Self::Object(_) => object.deserialize_map(visitor),
            other => Err(other.is_not(&format_args!("a map with fields from {}", fields.join(", ")))),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_str(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct newtype_struct tuple
        tuple_struct enum
    }
}

struct Items<'a> {
    rest: IntoIter<Json<'a>>,
    count: usize,
}

impl<'a> Items<'a> {
    fn new(items: Vec<Json<'a>>) -> Result<Self, Fault> {
        at_most(items.len(), LONGEST_LIST)?;
        Ok(Self { count: items.len(), rest: items.into_iter() })
    }
}

impl<'a> SeqAccess<'a> for Items<'a> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let index = self.count - self.rest.len();
        self.rest.next().map(|item| seed.deserialize(item)).transpose().within(format_args!("[{index}]"))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}

struct Fields<'a> {
    rest: IntoIter<(Text<'a>, Json<'a>)>,
    current: Option<(Text<'a>, Json<'a>)>,
}

impl<'a> Fields<'a> {
    #[inline(never)]
    fn advance(&mut self) -> Option<Json<'a>> {
        self.current = self.rest.next();
        self.current.as_ref().map(|(key, _)| Json::Text(key.clone()))
    }
}

impl<'a> MapAccess<'a> for Fields<'a> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        self.advance().map(|key| seed.deserialize(key)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let (key, value) = self.current.as_mut().ok_or_else(|| Fault::missing_field("key"))?;
        seed.deserialize(std::mem::replace(value, Json::Null)).within(&**key)
    }
}
