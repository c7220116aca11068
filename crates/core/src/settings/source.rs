//! Where a rule came from, so that a message or the record can say what to change.

use std::fmt::{self, Display};
use std::ops::Deref;

use crate::message::Quoted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source<'s> {
    Field { path: &'static str, in_override: Option<&'s str> },
    NamespaceAnnotation(&'static str),
}

impl<'s> Source<'s> {
    pub fn first_replicas(override_name: &'s str) -> Self {
        Self::Field { path: "firstReplicas", in_override: Some(override_name) }
    }

    pub fn gives<T>(self, value: T) -> Sourced<'s, T> {
        Sourced { value, source: self }
    }

    pub fn override_name(self) -> Option<&'s str> {
        if let Self::Field { in_override, .. } = self { in_override } else { None }
    }
}

/// The record stores this text.
impl Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field { path, in_override: None } => f.write_str(path),
            Self::Field { path, in_override: Some(name) } => write!(f, "{path} (override {})", Quoted(name)),
            Self::NamespaceAnnotation(key) => write!(f, "the Namespace's {key}"),
        }
    }
}

/// A value, with the setting that gave it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sourced<'s, T> {
    pub value: T,
    pub source: Source<'s>,
}

impl<T> Deref for Sourced<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
