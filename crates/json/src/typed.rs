//! Turns part of a document into a typed value.
//!
//! Going through the tree spares a second scan of whatever the type skips, and puts the field's path in
//! every fault at no cost. serde_path_to_error over serde_json would do the second, but it compiles a parser
//! for each type, which takes the module past its size limit.

use std::borrow::Cow;
use std::iter::Enumerate;
use std::slice::Iter;

use serde::de::value::{BorrowedStrDeserializer, MapDeserializer, StrDeserializer};
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};

use super::{Json, Shape, Text};
use crate::{Fault, Within};

impl<'a> Deserializer<'a> for &Json<'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match &*self.parsed()? {
            Json::Null | Json::Raw(_) | Json::Added(_) => visitor.visit_unit(),
            Json::Bool(value) => visitor.visit_bool(*value),
            Json::Number(number) => match number.as_i64() {
                Some(whole) => visitor.visit_i64(whole),
                None => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
            Json::Text(text) => visit_text(text, visitor),
            Json::List(items) => visitor.visit_seq(Items(items.iter().enumerate())),
            Json::Object(fields) => visitor.visit_map(Fields { rest: fields.iter(), current: None }),
        }
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match &*self.parsed()? {
            Json::Text(text) => visit_text(text, visitor),
            other => Err(other.is_not("a string")),
        }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match &*self.parsed()? {
            Json::List(items) => visitor.visit_seq(Items(items.iter().enumerate())),
            other => Err(other.is_not("a list")),
        }
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match &*self.parsed()? {
            Json::Object(fields) => visitor.visit_map(Fields { rest: fields.iter(), current: None }),
            other => Err(other.is_not("a map")),
        }
    }

    /// Left alone, serde would read `tolerations: [a, b, c]` as `add`, `allow` and `deny`.
    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_map(visitor)
    }

    /// This is how a `RawValue` asks for its text: as a map from that name.
    fn deserialize_newtype_struct<V: Visitor<'a>>(self, name: &'static str, visitor: V) -> Result<V::Value, Fault> {
        let Json::Raw(raw) = self else { unreachable!("a Shape must not open a field that is kept as text") };
        visitor.visit_map(MapDeserializer::new([(name, BorrowedStrDeserializer::new(raw.get()))].into_iter()))
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_str(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct enum
        identifier
    }
}

impl<'a> Json<'a> {
    /// Raw text is opened one level, so that a field inside it can still be kept as text.
    fn parsed(&self) -> Result<Cow<'_, Self>, Fault> {
        Ok(match self {
            Self::Raw(raw) => Cow::Owned(Self::read(raw.get(), Shape::FLAT)?),
            parsed => Cow::Borrowed(parsed),
        })
    }

    #[cold]
    fn is_not(&self, expected: &str) -> Fault {
        let found = match self {
            Self::Object(_) => Unexpected::Map,
            Self::List(_) => Unexpected::Seq,
            Self::Text(text) => Unexpected::Str(text),
            Self::Bool(value) => Unexpected::Bool(*value),
            Self::Number(number) => {
                number.as_i64().map_or(Unexpected::Float(number.as_f64().unwrap_or_default()), Unexpected::Signed)
            }
            Self::Null | Self::Raw(_) | Self::Added(_) => Unexpected::Unit,
        };
        Fault::invalid_type(found, &expected)
    }
}

fn visit_text<'a, V: Visitor<'a>>(text: &Text<'a>, visitor: V) -> Result<V::Value, Fault> {
    match &text.0 {
        Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
        Cow::Owned(text) => visitor.visit_str(text),
    }
}

struct Items<'t, 'a>(Enumerate<Iter<'t, Json<'a>>>);

impl<'a> SeqAccess<'a> for Items<'_, 'a> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(item).map(Some).within(format_args!("[{index}]"))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

struct Fields<'t, 'a> {
    rest: Iter<'t, (Text<'a>, Json<'a>)>,
    current: Option<&'t (Text<'a>, Json<'a>)>,
}

impl<'a> MapAccess<'a> for Fields<'_, 'a> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        self.current = self.rest.next();
        self.current.map(|(key, _)| seed.deserialize(Key(key))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let (key, value) = self.current.ok_or_else(|| Fault::missing_field("key"))?;
        seed.deserialize(value).within(&**key)
    }
}

struct Key<'t, 'a>(&'t Text<'a>);

impl<'a> Deserializer<'a> for Key<'_, 'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visit_text(self.0, visitor)
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        StrDeserializer::new(self.0).deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum ignored_any
    }
}
