//! What the operator asked for: parsing, validation, and the overrides that apply to one pod.

mod annotations;
mod anti_affinity;
mod autoscaler;
mod check;
mod document;
mod effective;
mod exempt;
mod layer;
mod loose;
mod matcher;
mod merge;
mod needs;
mod nodes;
mod overrides;
#[cfg(feature = "schema")]
mod schema;
mod selector;
mod source;
mod spread;
mod tolerations;

pub use annotations::NamespaceRules;
pub use anti_affinity::{AntiAffinityEntry, AwayFrom};
pub use autoscaler::{Autoscaler, PoolEntry};
pub use document::Settings;
pub use effective::{EffectiveSettings, OnKey, Preference};
pub use exempt::Exempt;
pub use layer::{Capacity, HighAvailability, OnViolation};
pub use matcher::Subject;
pub use needs::Needs;
#[cfg(feature = "schema")]
pub use schema::schema;
pub use source::{Source, Sourced};
pub use spread::SpreadEntry;
