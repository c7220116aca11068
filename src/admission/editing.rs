//! Changes to a JSON tree, which open raw text only along their own path.

use pod_placement_core::Fault;
use pod_placement_core::json::{Json, Shape, Text};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

pub trait Editing<'a>: Sized {
    /// The field at `path`, opened or created on the way.
    fn reach(&mut self, path: &[&'static str]) -> Result<&mut Self, Fault>;
    /// The items of the list at `path`, opened or created on the way.
    fn reach_list(&mut self, path: &[&'static str]) -> Result<&mut Vec<Self>, Fault>;
    fn append(&mut self, path: &[&'static str], item: &impl Serialize) -> Result<(), Fault>;
    /// With no value, removes the field.
    fn set(&mut self, key: &'static str, value: Option<&impl Serialize>) -> Result<(), Fault>;
    fn open(&mut self) -> Result<&mut Vec<(Text<'a>, Self)>, Fault>;
}

impl<'a> Editing<'a> for Json<'a> {
    fn reach(&mut self, path: &[&'static str]) -> Result<&mut Self, Fault> {
        let Some((key, rest)) = path.split_first() else { return Ok(self) };
        let fields = self.open()?;
        let index = fields.iter().position(|(name, _)| &**name == *key).unwrap_or_else(|| {
            fields.push((Text::from(*key), Self::Null));
            fields.len() - 1
        });
        fields[index].1.reach(rest)
    }

    fn reach_list(&mut self, path: &[&'static str]) -> Result<&mut Vec<Self>, Fault> {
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

    fn append(&mut self, path: &[&'static str], item: &impl Serialize) -> Result<(), Fault> {
        self.reach_list(path)?.push(Self::Added(to_raw_value(item)?));
        Ok(())
    }

    fn set(&mut self, key: &'static str, value: Option<&impl Serialize>) -> Result<(), Fault> {
        match value {
            Some(value) => *self.reach(&[key])? = Self::Added(to_raw_value(value)?),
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
            json.append(path, &2).unwrap();
        }
        let expected = r#"{"raw":{"kept":1.50,"list":[1,2],"none":{"list":[2]}},"new":[2]}"#;
        assert_eq!(serde_json::to_string(&json).unwrap(), expected);
    }
}
