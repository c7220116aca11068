//! JSON that is read once, with everything outside placement left as borrowed text.

mod shape;
mod text;
mod tree;
mod typed;

pub use shape::Shape;
pub use text::{Raw, Text};
pub use tree::Json;

use serde::Deserialize;

use crate::Fault;

/// A fault names the path to the field that it is about.
pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Fault> {
    T::deserialize(&Json::read(text, Shape::Everything)?)
}
