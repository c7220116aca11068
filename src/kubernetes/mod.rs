//! What Kubernetes means by selectors, tolerations and node requirements. Nothing here knows the settings.

mod kind;
mod label_values;
mod labels;
pub mod names;
mod node;
mod node_selection;
mod pod;
mod pod_rule;
pub mod quantity;
mod requirement;
mod selector;
pub mod syntax;
mod toleration;

pub use kind::{JobOptions, Kind, Replica};
pub use label_values::LabelValues;
pub use labels::Labels;
pub use node::{Node, Taint};
pub use node_selection::{Alternative, NodeSelection, Place};
pub use pod::Pod;
pub use pod_rule::{AffinityTerm, PodRule, SpreadConstraint};
pub use requirement::{Operator, Requirement};
pub use selector::Selector;
pub use toleration::{Effect, Toleration, TolerationOperator};
