//! Why some input cannot be used, and where.

use std::fmt::{self, Display};

use serde::de::{Expected, Unexpected};

use crate::quote::{Quoted, one_line};

const LONGEST_PATH: usize = 200;

/// Boxed, so that a result is no larger than its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
struct Details {
    path: String,
    cause: String,
}

impl Fault {
    pub fn new(cause: impl Display) -> Self {
        Self::at("", cause)
    }

    #[cold]
    pub fn at(path: &str, cause: impl Display) -> Self {
        Self(Box::new(Details { path: path.to_owned(), cause: cause.to_string() }))
    }

    /// Moves the fault down a level: `parent` goes in front of its path.
    #[cold]
    pub fn within(mut self, parent: &dyn Display) -> Self {
        let (parent, path) = (parent.to_string(), &self.0.path);
        let joined = parent.is_empty() || path.is_empty() || path.starts_with('[');
        self.0.path = format!("{parent}{}{path}", if joined { "" } else { "." });
        self
    }

    /// Adds to the end of the cause.
    pub fn noting(mut self, note: impl Display) -> Self {
        self.0.cause += &note.to_string();
        self
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.path.is_empty() {
            write!(f, "{}: ", one_line(&self.0.path, LONGEST_PATH))?;
        }
        f.write_str(&self.0.cause)
    }
}

impl std::error::Error for Fault {}

impl serde::de::Error for Fault {
    fn custom<T: Display>(cause: T) -> Self {
        Self::new(cause)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let expected = expected.to_string();
        let expected = match &*expected {
            "i32" | "u32" => "a whole number of 32 bits",
            "i64" => "a whole number of 64 bits",
            "a boolean" => "true or false",
            words => words,
        };
        let found = match found {
            Unexpected::Bool(value) => value.to_string(),
            Unexpected::Signed(number) => number.to_string(),
            Unexpected::Unsigned(number) => number.to_string(),
            Unexpected::Float(number) => serde_json::to_string(&number).unwrap_or_default(),
            Unexpected::Str(text) => Quoted(text).to_string(),
            Unexpected::Seq => "a list".to_owned(),
            Unexpected::Map => "a map".to_owned(),
            _ => "null".to_owned(),
        };
        Self::new(format_args!("expected {expected}, not {found}"))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self::new(format_args!("unknown field {}; use one of {}", Quoted(field), known.join(", ")))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::at(field, "is missing")
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::new(error)
    }
}

/// [`Fault::within`] on a result.
pub trait Within {
    fn within(self, parent: impl Display) -> Self;
}

impl<T> Within for Result<T, Fault> {
    fn within(self, parent: impl Display) -> Self {
        self.map_err(|fault| fault.within(&parent))
    }
}

pub fn at_most(count: usize, most: usize) -> Result<(), Fault> {
    if count <= most { Ok(()) } else { Err(Fault::new(format!("{count} entries is over the limit of {most}"))) }
}

pub fn ensure(holds: bool, cause: impl FnOnce() -> String) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::new(cause())) }
}
