//! Reads the admission request, and writes the response. Nothing else edits the object.

mod editing;
mod request;
mod response;
mod splice;

pub use request::{AdmissionRequest, PAYLOAD};
pub use response::{LONGEST_REFUSAL, Messages, OVERRIDES_ANNOTATION, Response};
pub use splice::{edited, edited_object};
