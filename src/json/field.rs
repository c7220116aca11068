//! A place in a document, which can name its own path when something there is wrong.

use serde::Deserialize;

use super::{Fault, Json, Text};

static MISSING: Json<'static> = Json::Null;

/// A missing field and a null one read alike.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    root: &'a Json<'a>,
    pub json: &'a Json<'a>,
}

impl<'a> Field<'a> {
    /// Paths in faults start from here.
    pub fn root(json: &'a Json<'a>) -> Self {
        Self { root: json, json }
    }

    pub fn get(self, key: &str) -> Result<Self, Fault> {
        let found = self.entries()?.iter().find(|(name, _)| &**name == key);
        Ok(self.moved_to(found.map_or(&MISSING, |(_, value)| value)))
    }

    pub fn at(self, path: &[&str]) -> Result<Self, Fault> {
        path.iter().try_fold(self, |field, key| field.get(key))
    }

    /// The fields of an opened object.
    pub fn entries(self) -> Result<&'a [(Text<'a>, Json<'a>)], Fault> {
        match self.json {
            Json::Object(fields) => Ok(fields),
            json if json.is_null() => Ok(&[]),
            json => Err(self.locate(json.is_not(&"a map"))),
        }
    }

    /// The items of an opened list.
    pub fn items(self) -> Result<impl ExactSizeIterator<Item = Self>, Fault> {
        let items: &[Json<'a>] = match self.json {
            Json::List(items) => items,
            json if json.is_null() => &[],
            json => return Err(self.locate(json.is_not(&"a list"))),
        };
        Ok(items.iter().map(move |item| self.moved_to(item)))
    }

    /// Parses the field `key` of this object.
    pub fn read<T: Deserialize<'a>>(self, key: &str) -> Result<Option<T>, Fault> {
        let field = self.get(key)?;
        if field.json.is_null() {
            return Ok(None);
        }
        T::deserialize(field.json.view()).map(Some).map_err(|fault| field.locate(fault))
    }

    pub fn read_or_default<T: Deserialize<'a> + Default>(self, key: &str) -> Result<T, Fault> {
        self.read(key).map(Option::unwrap_or_default)
    }

    /// Puts this field's path in front of the fault's.
    #[cold]
    pub fn locate(self, fault: Fault) -> Fault {
        let path = path_to(self.root, self.json).unwrap_or_default();
        fault.within(&path.trim_start_matches('.'))
    }

    fn moved_to(self, json: &'a Json<'a>) -> Self {
        Self { root: self.root, json }
    }
}

/// Searching only after a fault keeps paths free for requests that have none.
fn path_to(from: &Json<'_>, target: &Json<'_>) -> Option<String> {
    if std::ptr::eq(from, target) {
        return Some(String::new());
    }
    match from {
        Json::Object(fields) => {
            fields.iter().find_map(|(key, value)| path_to(value, target).map(|rest| format!(".{}{rest}", &**key)))
        }
        Json::List(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| path_to(item, target).map(|rest| format!("[{index}]{rest}"))),
        _ => None,
    }
}
