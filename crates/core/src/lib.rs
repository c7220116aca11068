//! Decides where pods may run.
//!
//! [`decide`] takes a [`Request`], the [`Settings`] and a [`Cluster`] to ask, and returns a [`Decision`].
//! Nothing here edits JSON or knows of Kubewarden.

pub mod capacity;
pub mod cluster;
mod decide;
mod decision;
pub mod edit;
mod finding;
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
pub use finding::{Finding, Severity};
use json::fault;
pub use json::{Fault, Within};
pub use pod_placement_json as json;
pub use request::{Action, Request, User};
pub use settings::Settings;
