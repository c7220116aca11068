//! The `nodes` settings.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::loose::{Globs, Strings};
use crate::kubernetes::Requirement;

/// A label key to its values. `null` inherits, and in an override `[]` drops the key.
pub type NodeMap = BTreeMap<String, Option<Strings>>;

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Nodes {
    /// Node labels that a pod must land on: a value, a list, "*", ">n" or "<n" for each key.
    require: Option<NodeMap>,
    /// Node labels that a pod should land on: a value, a list, "*", ">n" or "<n" for each key.
    prefer: Option<NodeMap>,
    /// Node labels that a pod must stay off: a value, a list or "*" for each key.
    deny: Option<NodeMap>,
    /// The label keys that authors may select nodes by, as globs. Default: any.
    pub allow_keys: Option<Globs>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stance {
    Require,
    Prefer,
    Deny,
}

impl Stance {
    pub const ALL: [Self; 3] = [Self::Require, Self::Prefer, Self::Deny];

    pub fn field(self) -> &'static str {
        match self {
            Self::Require => "nodes.require",
            Self::Prefer => "nodes.prefer",
            Self::Deny => "nodes.deny",
        }
    }

    /// What a node must meet, for one key of this map.
    pub fn requirement(self, key: &str, values: &[String]) -> Requirement {
        let (operator, values) = match (self, values) {
            (Self::Deny, [any]) if any == "*" => ("DoesNotExist", Vec::new()),
            (Self::Deny, _) => ("NotIn", values.to_vec()),
            (_, [any]) if any == "*" => ("Exists", Vec::new()),
            (_, [bound]) if bound.starts_with(['>', '<']) => {
                (if bound.starts_with('>') { "Gt" } else { "Lt" }, vec![bound[1..].trim().to_owned()])
            }
            _ => ("In", values.to_vec()),
        };
        Requirement::new(key.to_owned(), operator, values)
    }
}

impl Nodes {
    /// The keys that this map sets or drops.
    pub fn entries(&self, stance: Stance) -> impl Iterator<Item = (&str, &[String])> {
        let map = match stance {
            Stance::Require => &self.require,
            Stance::Prefer => &self.prefer,
            Stance::Deny => &self.deny,
        };
        map.iter().flatten().filter_map(|(key, values)| Some((key.as_str(), values.as_deref()?)))
    }
}
