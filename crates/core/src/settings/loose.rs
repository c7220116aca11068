//! Values as people type them in YAML.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{Error, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};
use wildcard::WildcardBuilder;

use crate::Fault;
use crate::message::Quoted;

/// An empty list, for editors that delete real ones. No key, value or name can be spelt so.
pub const EMPTY_LIST: &str = "[]";

/// Declares an enum that is read from its variants' names in any letter case.
macro_rules! choice {
    ($type:ident { $($variant:ident),+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $type { $($variant),+ }

        impl $crate::settings::loose::Choice for $type {
            const NAMES: &'static [&'static str] = &[$(stringify!($variant)),+];

            fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                use $crate::settings::loose::{Choice, Scalar, choose};
                let index = choose(&Scalar::deserialize(deserializer)?.0, Self::NAMES);
                Ok([$(Self::$variant),+][index.map_err(serde::de::Error::custom)?])
            }
        }
    };
}

pub(super) use choice;

pub trait Choice {
    const NAMES: &'static [&'static str];

    fn name(self) -> &'static str;
}

/// The position of `text` among `names`, in any letter case.
pub fn choose(text: &str, names: &[&str]) -> Result<usize, Fault> {
    let position = names.iter().position(|name| name.eq_ignore_ascii_case(text));
    position.ok_or_else(|| Fault::new(format!("{} is not one of {}", Quoted(text), names.join(", "))))
}

/// Visitor methods that hand a boolean or an integer to `visit_str`.
macro_rules! scalars_as_text {
    () => {
        scalars_as_text!(visit_bool: bool, visit_i64: i64, visit_u64: u64);

        fn visit_f64<E: Error>(self, value: f64) -> Result<Self::Value, E> {
            Err(E::custom(format!("{} is not a whole number; if it is text, put it in quotes", serde_json::to_string(&value).unwrap_or_default())))
        }
    };
    ($($visit:ident: $type:ty),*) => {$(
        fn $visit<E: Error>(self, value: $type) -> Result<Self::Value, E> {
            self.visit_str(&value.to_string())
        }
    )*};
}

pub(super) use scalars_as_text;

/// A string, or an unquoted `true` or `3` that stands for one.
#[derive(Default)]
pub struct Scalar(pub String);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct AnyScalar;

        impl Visitor<'_> for AnyScalar {
            type Value = Scalar;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Scalar, E> {
                Ok(Scalar(text.to_owned()))
            }

            scalars_as_text!();
        }

        deserializer.deserialize_any(AnyScalar)
    }
}

/// A list of strings, or one string that stands for a list of one.
#[derive(Default)]
pub struct Strings(pub Vec<String>);

impl Deref for Strings {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Strings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StringsVisitor)
    }
}

pub struct StringsVisitor;

impl<'de> Visitor<'de> for StringsVisitor {
    type Value = Strings;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a list of strings")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Strings, E> {
        Ok(Strings(if text == EMPTY_LIST { Vec::new() } else { vec![text.to_owned()] }))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Strings, A::Error> {
        let mut strings = Vec::new();
        while let Some(Scalar(text)) = list.next_element()? {
            strings.extend((text != EMPTY_LIST).then_some(text));
        }
        Ok(Strings(strings))
    }

    scalars_as_text!();
}

/// Patterns in which `*` stands for any text, and `?` for any one character.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Globs(pub Strings);

impl Globs {
    /// The first pattern that matches.
    pub fn find(&self, text: &str) -> Option<&String> {
        self.0.iter().find(|pattern| {
            let glob = WildcardBuilder::new(pattern.as_bytes()).without_escape().build();
            glob.is_ok_and(|glob| glob.is_match(text.as_bytes()))
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    pub fn matches_everything(&self) -> bool {
        self.0.iter().any(|pattern| !pattern.is_empty() && pattern.bytes().all(|byte| byte == b'*'))
    }
}

/// A list of maps.
pub struct List<T>(pub Vec<T>);

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Maps<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Maps<T> {
            type Value = Vec<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Vec<T>, E> {
                if text == EMPTY_LIST { Ok(Vec::new()) } else { Err(E::invalid_type(Unexpected::Str(text), &self)) }
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
                let mut items = Vec::new();
                while let Some(item) = list.next_element()? {
                    items.push(item);
                }
                Ok(items)
            }
        }

        deserializer.deserialize_any(Maps(PhantomData)).map(Self)
    }
}

/// A field for which it matters that it was written with nothing after it, as when its items are commented out.
#[derive(Default, Deserialize)]
#[serde(from = "Option<T>")]
pub enum Nullable<T> {
    #[default]
    Absent,
    Null,
    Set(T),
}

impl<T> From<Option<T>> for Nullable<T> {
    fn from(written: Option<T>) -> Self {
        written.map_or(Self::Null, Self::Set)
    }
}

impl<T> Nullable<T> {
    pub fn get(&self) -> Option<&T> {
        if let Self::Set(value) = self { Some(value) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }
}
