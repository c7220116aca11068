//! A document that is open along a few paths and raw everywhere else.

use pod_placement_core::Fault;
use pod_placement_core::json::Text;
use serde::de::DeserializeSeed;
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use super::Shape;

#[derive(Debug, Default, Serialize)]
#[serde(untagged)]
pub enum Json<'a> {
    #[default]
    Null,
    Raw(&'a RawValue),
    /// Written by the policy.
    Added(Box<RawValue>),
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

    pub fn of(value: &impl Serialize) -> Result<Self, Fault> {
        Ok(Self::Added(to_raw_value(value)?))
    }

    pub fn raw(&self) -> Option<&RawValue> {
        match self {
            Self::Raw(raw) => Some(raw),
            Self::Added(raw) => Some(raw),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null) || self.raw().is_some_and(|raw| raw.get() == "null")
    }

    /// The field at `path`, if the maps on the way are open.
    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |json, key| match json {
            Self::Object(fields) => fields.iter().find(|(name, _)| &**name == *key).map(|(_, value)| value),
            _ => None,
        })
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
            _ => Err(Fault::at(&path.join("."), "expected a list")),
        }
    }

    pub fn append(&mut self, path: &[&'static str], item: &impl Serialize) -> Result<(), Fault> {
        self.reach_list(path)?.push(Self::of(item)?);
        Ok(())
    }

    /// With no value, removes the field.
    pub fn set(&mut self, key: &'static str, value: Option<&impl Serialize>) -> Result<(), Fault> {
        match value {
            Some(value) => *self.reach(&[key])? = Self::of(value)?,
            None => self.open()?.retain(|(name, _)| &**name != key),
        }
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
            _ => Err(Fault::new("expected a map")),
        }
    }
}

/// Compares raw parts by their text. That is enough for the two objects of one request, because the
/// host writes both in the same way.
impl PartialEq for Json<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Object(left), Self::Object(right)) => left == right,
            (Self::List(left), Self::List(right)) => left == right,
            _ if self.is_null() => other.is_null(),
            _ => self.raw().zip(other.raw()).is_some_and(|(left, right)| left.get() == right.get()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHAPE: Shape = Shape(&[("open", Shape::FLAT)]);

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
            json.append(path, &2).unwrap();
        }
        let expected = r#"{"raw":{"kept":1.50,"list":[1,2],"none":{"list":[2]}},"new":[2]}"#;
        assert_eq!(serde_json::to_string(&json).unwrap(), expected);
    }
}
