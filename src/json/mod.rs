//! JSON that is read once, with everything outside placement left as borrowed text.

mod fault;
mod field;
mod shape;
mod text;
mod tree;
mod typed;

pub use fault::{Fault, Within, at_most, cached};
pub use field::Field;
pub use shape::Shape;
pub use text::{Text, utf8};
pub use tree::Json;
