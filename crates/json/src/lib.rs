//! JSON that is read once, with everything outside placement left as borrowed text.
//!
//! Most of a request's time is spent here. It is a crate so that the module can build it for speed, and
//! everything else for size.

mod entries;
pub mod fault;
mod quote;
mod shape;
mod text;
mod tree;
mod typed;

pub use entries::Entries;
pub use fault::{Fault, Within};
pub use quote::{Quoted, one_line};
pub use shape::Shape;
pub use text::{Raw, Text};
pub use tree::Json;

use serde::Deserialize;

/// A fault names the path to the field that it is about.
pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Fault> {
    T::deserialize(&Json::read(text, Shape::Everything)?)
}
