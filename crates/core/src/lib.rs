//! Decides where pods may run.
//!
//! [`decide`] takes a [`Request`], the [`Settings`] and a [`Cluster`] to ask, and returns a [`Decision`].
//! Nothing here edits JSON or knows of Kubewarden.

pub mod capacity;
pub mod cluster;
mod decide;
mod decision;
pub mod edit;
mod fault;
mod finding;
pub mod json;
pub mod kubernetes;
pub mod message;
pub mod record;
mod request;
pub mod rules;
pub mod settings;
#[cfg(test)]
mod testing;

pub use cluster::Cluster;
pub use decide::decide;
pub use decision::{Decision, Error, Exemption, ReplicaKind};
pub use fault::{Fault, Within};
pub use finding::{Finding, Severity};
pub use request::{Action, Request, User};
pub use settings::Settings;
