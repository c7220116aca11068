//! Values as people type them in YAML.

use std::fmt;
use std::ops::Deref;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use wildcard::WildcardBuilder;

use crate::json::Fault;
use crate::message::Quoted;

/// Declares an enum that is read from its variants' names in any letter case.
macro_rules! choice {
    ($(#[$doc:meta])* $type:ident { $($variant:ident),+ }) => {
        $(#[$doc])*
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

        #[cfg(feature = "schema")]
        $crate::settings::schema::described!(
            $type, |_| $crate::settings::schema::one_of(<$type as $crate::settings::loose::Choice>::NAMES)
        );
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
    position.ok_or_else(|| Fault::new(format_args!("{} is not one of {}", Quoted(text), names.join(", "))))
}

/// A string, or an unquoted `true` or `3` that stands for one.
pub struct Scalar(pub String);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ScalarVisitor).map(Self)
    }
}

struct ScalarVisitor;

/// Visitor methods that hand a boolean or an integer to `visit_str`.
macro_rules! scalars_as_text {
    () => {
        scalars_as_text!(visit_bool: bool, visit_i64: i64, visit_u64: u64);
    };
    ($($visit:ident: $type:ty),*) => {$(
        fn $visit<E: Error>(self, value: $type) -> Result<Self::Value, E> {
            self.visit_str(&value.to_string())
        }
    )*};
}

impl Visitor<'_> for ScalarVisitor {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<String, E> {
        Ok(text.to_owned())
    }

    scalars_as_text!();
}

/// A list of strings, or one string that stands for a list of one.
#[derive(Default)]
pub struct Strings(Vec<String>);

impl Deref for Strings {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Strings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StringsVisitor).map(Self)
    }
}

struct StringsVisitor;

impl<'de> Visitor<'de> for StringsVisitor {
    type Value = Vec<String>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a list of strings")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(vec![text.to_owned()])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut strings = Vec::new();
        while let Some(Scalar(text)) = list.next_element()? {
            strings.push(text);
        }
        Ok(strings)
    }

    scalars_as_text!();
}

/// Patterns in which `*` stands for any text, and `?` for any one character.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Globs(pub Strings);

impl Globs {
    pub fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|pattern| glob_matches(pattern, text))
    }

    pub fn matches_everything(&self) -> bool {
        self.0.iter().any(|pattern| !pattern.is_empty() && pattern.bytes().all(|byte| byte == b'*'))
    }
}

pub fn glob_matches(pattern: &str, text: &str) -> bool {
    let glob = WildcardBuilder::new(pattern.as_bytes()).without_escape().build();
    glob.is_ok_and(|glob| glob.is_match(text.as_bytes()))
}
