//! A document that is open along a few paths and raw everywhere else.

use std::fmt::Display;

use serde::de::DeserializeSeed;
use serde::{Serialize, Serializer};
use serde_json::Number;
use serde_json::value::{RawValue, to_raw_value};

use super::{Fault, Shape, Text};
use crate::message::Quoted;

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Json<'a> {
    Raw(&'a RawValue),
    /// Written by the policy.
    Added(Box<RawValue>),
    Null,
    Bool(bool),
    /// Boxed, because it is rare and would make every other value larger.
    Number(Box<Number>),
    Text(Text<'a>),
    List(Vec<Json<'a>>),
    #[serde(serialize_with = "as_map")]
    Object(Vec<(Text<'a>, Json<'a>)>),
}

fn as_map<S: Serializer>(fields: &[(Text<'_>, Json<'_>)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(fields.iter().map(|(key, value)| (key, value)))
}

impl<'a> Json<'a> {
    #[inline(never)]
    pub fn read(text: &'a str, shape: Shape) -> Result<Self, Fault> {
        let mut source = serde_json::Deserializer::from_str(text);
        let json = shape.deserialize(&mut source)?;
        source.end()?;
        Ok(json)
    }

    pub fn of(value: &impl Serialize) -> Result<Self, Fault> {
        Ok(Self::Added(to_raw_value(value)?))
    }

    /// A copy of the structure that borrows all text from this one.
    pub fn view(&self) -> Json<'_> {
        match self {
            Self::Raw(raw) => Json::Raw(raw),
            Self::Added(raw) => Json::Raw(raw),
            Self::Null => Json::Null,
            Self::Bool(value) => Json::Bool(*value),
            Self::Number(number) => Json::Number(number.clone()),
            Self::Text(text) => Json::Text(Text::from(&**text)),
            Self::List(items) => Json::List(items.iter().map(Self::view).collect()),
            Self::Object(fields) => {
                Json::Object(fields.iter().map(|(key, value)| (Text::from(&**key), value.view())).collect())
            }
        }
    }

    pub fn raw(&self) -> Option<&'a str> {
        if let Self::Raw(raw) = self { Some(raw.get()) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null) || self.raw() == Some("null")
    }

    /// The fault for a value of the wrong type.
    #[cold]
    #[inline(never)]
    pub fn is_not(&self, expected: &dyn Display) -> Fault {
        let found = match self {
            Self::Object(_) => "a map".to_owned(),
            Self::List(_) => "a list".to_owned(),
            Self::Text(text) => Quoted(&**text).to_string(),
            Self::Bool(value) => value.to_string(),
            Self::Number(number) => number.to_string(),
            Self::Null | Self::Raw(_) | Self::Added(_) => "null".to_owned(),
        };
        Fault::new(format_args!("expected {expected}, not {found}"))
    }

    /// The field at `path`, opened or created on the way.
    pub fn reach(&mut self, path: &[&'static str]) -> Result<&mut Self, Fault> {
        let Some((key, rest)) = path.split_first() else { return Ok(self) };
        let fields = self.open()?;
        let index = fields.iter().position(|(name, _)| &**name == *key).unwrap_or_else(|| {
            fields.push((Text::from(*key), Self::Null));
            fields.len() - 1
        });
        fields[index].1.reach(rest)
    }

    /// The items of the list at `path`, opened or created on the way.
    pub fn reach_list(&mut self, path: &[&'static str]) -> Result<&mut Vec<Self>, Fault> {
        let list = self.reach(path)?;
        match list {
            _ if list.is_null() => *list = Self::List(Vec::new()),
            Self::Raw(raw) => {
                let items: Vec<&RawValue> = serde_json::from_str(raw.get())?;
                *list = Self::List(items.into_iter().map(Self::Raw).collect());
            }
            _ => {}
        }
        match list {
            Self::List(items) => Ok(items),
            other => Err(other.is_not(&"a list")),
        }
    }

    pub fn remove(&mut self, key: &str) -> Result<(), Fault> {
        self.open()?.retain(|(name, _)| &**name != key);
        Ok(())
    }

    fn open(&mut self) -> Result<&mut Vec<(Text<'a>, Self)>, Fault> {
        match self {
            _ if self.is_null() => *self = Self::Object(Vec::new()),
            Self::Raw(raw) => *self = Self::read(raw.get(), Shape::FLAT)?,
            _ => {}
        }
        match self {
            Self::Object(fields) => Ok(fields),
            other => Err(other.is_not(&"a map")),
        }
    }
}

/// Compares raw parts by their text. That is enough for the two objects of one request, because the
/// host writes both in the same way.
impl PartialEq for Json<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Raw(left), Self::Raw(right)) => left.get() == right.get(),
            (Self::Object(left), Self::Object(right)) => left == right,
            (Self::List(left), Self::List(right)) => left == right,
            (Self::Text(left), Self::Text(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => left == right,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            _ => self.is_null() && other.is_null(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHAPE: Shape = Shape::Only(&[("open", Shape::FLAT)]);

    #[test]
    fn writes_back_what_it_read() {
        for text in [r#"{"open":{"a\"":1e400},"raw":[ 9007199254740993123456 ]}"#, r#"{"open":[7,"x",null,true]}"#] {
            assert_eq!(serde_json::to_string(&Json::read(text, SHAPE).unwrap()).unwrap(), text);
        }
    }

    #[test]
    fn reaches_through_raw_null_and_missing_fields() {
        let mut json = Json::read(r#"{"raw":{"kept":1.50,"list":[1],"none":null}}"#, SHAPE).unwrap();
        for path in [&["raw", "list"][..], &["raw", "none", "list"], &["new"]] {
            json.reach_list(path).unwrap().push(Json::of(&2).unwrap());
        }
        let expected = r#"{"raw":{"kept":1.50,"list":[1,2],"none":{"list":[2]}},"new":[2]}"#;
        assert_eq!(serde_json::to_string(&json).unwrap(), expected);
    }
}
