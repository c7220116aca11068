//! Why some input cannot be used, and where.

use std::fmt::{self, Display};

use crate::message::one_line;

const LONGEST_PATH: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    path: String,
    cause: String,
}

impl Fault {
    pub fn new(cause: impl Display) -> Self {
        Self::at("", cause)
    }

    pub fn at(path: &str, cause: impl Display) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string() }
    }

    /// Moves the fault down a level: `parent` goes in front of its path.
    pub fn within(self, parent: &dyn Display) -> Self {
        let parent = parent.to_string();
        let joined = parent.is_empty() || self.path.is_empty() || self.path.starts_with('[');
        Self { path: format!("{parent}{}{}", if joined { "" } else { "." }, self.path), ..self }
    }

    /// Adds to the end of the cause.
    pub fn noting(self, note: impl Display) -> Self {
        Self { cause: format!("{}{note}", self.cause), ..self }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", one_line(&self.path, LONGEST_PATH))?;
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Fault {}

impl From<serde_json::Error> for Fault {
    /// The line and column are left out: they count in JSON that no person wrote.
    fn from(error: serde_json::Error) -> Self {
        let position = format!(" at line {} column {}", error.line(), error.column());
        let cause = error.to_string();
        let cause = cause.strip_suffix(&position).unwrap_or(&cause);
        let numbers = [("i32", "a whole number"), ("u32", "a whole number"), ("i64", "a whole number")];
        let plain = numbers.iter().find_map(|(name, words)| Some(format!("{}{words}", cause.strip_suffix(name)?)));
        Self::new(plain.as_deref().unwrap_or(cause))
    }
}

impl From<serde_path_to_error::Error<serde_json::Error>> for Fault {
    fn from(error: serde_path_to_error::Error<serde_json::Error>) -> Self {
        let path = if error.path().iter().len() == 0 { String::new() } else { error.path().to_string() };
        Self { path, ..error.into_inner().into() }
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
