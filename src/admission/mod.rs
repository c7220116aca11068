//! Reads the request and splices edits into its raw JSON. Nothing else edits the object.

mod object;
mod pod;
mod request;
mod response;
mod splice;

pub use object::{Object, Strategy};
pub use request::{Operation, Request, read_payload, within_limit};
pub use response::{OVERRIDES_ANNOTATION, Response};
