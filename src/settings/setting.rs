//! Where a rule came from, so that a message can say what to change.

use std::fmt::{self, Display};
use std::ops::Deref;

use crate::message::Quoted;

#[derive(Clone, Copy)]
pub enum Setting<'s> {
    Field { path: &'static str, in_override: Option<&'s str> },
    Annotation(&'static str),
}

impl<'s> Setting<'s> {
    pub fn ruling<T>(self, value: T) -> Ruled<'s, T> {
        Ruled { value, setting: self }
    }
}

impl Display for Setting<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field { path, in_override: None } => f.write_str(path),
            Self::Field { path, in_override: Some(name) } => write!(f, "{path} (override {})", Quoted(name)),
            Self::Annotation(key) => write!(f, "the Namespace's {key}"),
        }
    }
}

/// A value, with the setting that gave it.
#[derive(Clone, Copy)]
pub struct Ruled<'s, T> {
    pub value: T,
    pub setting: Setting<'s>,
}

impl<T> Deref for Ruled<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
