//! A document that is open along a few paths and raw everywhere else.

use serde::de::DeserializeSeed;
use serde::{Serialize, Serializer};
use serde_json::Number;
use serde_json::value::RawValue;

use super::{Shape, Text};
use crate::Fault;

#[derive(Clone, Debug, Default, Serialize)]
#[serde(untagged)]
pub enum Json<'a> {
    #[default]
    Null,
    Raw(&'a RawValue),
    /// Written by the policy.
    Added(Box<RawValue>),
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
    pub fn read(text: &'a str, shape: Shape) -> Result<Self, Fault> {
        let mut source = serde_json::Deserializer::from_str(text);
        let json = shape.deserialize(&mut source)?;
        source.end()?;
        Ok(json)
    }

    fn raw(&self) -> Option<&RawValue> {
        match self {
            Self::Raw(raw) => Some(raw),
            Self::Added(raw) => Some(raw),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null) || self.raw().is_some_and(|raw| raw.get() == "null")
    }

    /// Empty for anything but a list.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self.opened() { items } else { &[] }
    }

    /// Empty for anything but a map.
    pub fn fields(&self) -> &[(Text<'a>, Self)] {
        if let Self::Object(fields) = self.opened() { fields } else { &[] }
    }

    /// Whatever the input, the shape decides what is raw. So this fails in any test that gets here.
    fn opened(&self) -> &Self {
        assert!(self.raw().is_none(), "the Shape does not open this field");
        self
    }

    /// The field at `path`. The shape must open the maps on the way.
    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |json, key| json.fields().iter().find(|(name, _)| &**name == *key).map(|(_, it)| it))
    }
}

/// Compares raw parts by their text. That is enough for the two objects of one request, because the
/// host writes both in the same way.
impl PartialEq for Json<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Object(left), Self::Object(right)) => left == right,
            (Self::List(left), Self::List(right)) => left == right,
            (Self::Text(left), Self::Text(right)) => left == right,
            (Self::Number(left), Self::Number(right)) => left == right,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            _ if self.is_null() => other.is_null(),
            _ => self.raw().zip(other.raw()).is_some_and(|(left, right)| left.get() == right.get()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = r#"{"open":{"a":1},"closed":{"a":1}}"#;
    const SHAPE: Shape = Shape::Only(&[("open", Shape::FLAT)]);

    #[test]
    fn finds_a_field_in_an_open_map() {
        let json = Json::read(TEXT, SHAPE).unwrap();
        assert!(json.at(&["open", "a"]).is_some() && json.at(&["open", "b"]).is_none());
    }

    #[test]
    #[should_panic = "the Shape does not open this field"]
    fn does_not_take_a_closed_map_for_an_empty_one() {
        Json::read(TEXT, SHAPE).unwrap().at(&["closed", "a"]);
    }
}
