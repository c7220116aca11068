//! The `nodes` settings.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::loose::{Globs, Scalar, Strings, StringsVisitor, scalars_as_text};
use crate::kubernetes::names::PER_POD_LABELS;
use crate::kubernetes::{Pod, Requirement};

const ANY_VALUE: &str = "*";

pub type NodeMap = BTreeMap<String, NodeValues>;

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Nodes {
    /// Node labels that a pod must land on: a value, a list, "*", ">n", "<n", fromLabel or byIndex for each key.
    require: Option<NodeMap>,
    /// Node labels that a pod should land on, as in require, and with a weight.
    prefer: Option<NodeMap>,
    /// Node labels that a pod must stay off: a value, a list or "*" for each key.
    deny: Option<NodeMap>,
    /// The label keys that authors may select nodes by, as globs. Default: any.
    pub allow_keys: Option<Globs>,
}

/// What one node label should be. In an override, an empty list drops the key.
pub enum NodeValues {
    Listed(Strings),
    /// Written with nothing after it, as people write role labels. It holds `"*"`.
    Blank(Strings),
    Detailed(Box<Details>),
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Details {
    /// The value or values, where a weight goes with them.
    pub values: Option<Strings>,
    /// The pod label whose value the node label must have.
    pub from_label: Option<Scalar>,
    /// The values that fromLabel may pick. A pod without the label may use any of them.
    pub among: Option<Strings>,
    /// A value for each ordinal, round and round.
    pub by_index: Option<Strings>,
    /// For nodes.prefer. Default: 100.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 100)))]
    pub weight: Option<i32>,
}

impl NodeValues {
    pub fn details(&self) -> Option<&Details> {
        if let Self::Detailed(details) = self { Some(details) } else { None }
    }

    pub fn pod_label(&self) -> Option<&str> {
        self.details()?.from_label.as_ref().map(|key| &*key.0)
    }

    pub fn is_dropped(&self) -> bool {
        self.all().is_empty() && self.pod_label().is_none()
    }

    pub fn is_picked_for_each_pod(&self) -> bool {
        self.details().is_some_and(|it| it.from_label.is_some() || it.by_index.is_some())
    }

    /// Every value that some pod may get, as far as the settings list them.
    pub fn all(&self) -> &[String] {
        match self {
            Self::Listed(values) | Self::Blank(values) => values,
            Self::Detailed(it) => {
                it.values.as_deref().or(it.among.as_deref()).or(it.by_index.as_deref()).unwrap_or_default()
            }
        }
    }

    /// The one value that this pod's label or ordinal picks, if it picks an allowed one.
    pub fn picked_by<'a>(&'a self, pod: &'a Pod<'_>) -> Option<&'a str> {
        let details = self.details()?;
        if let Some(values) = &details.by_index {
            return values.get((pod.ordinal()? as usize).checked_rem(values.len())?).map(String::as_str);
        }
        let is_allowed =
            |value: &&str| details.among.as_ref().is_none_or(|among| among.iter().any(|each| each == value));
        pod.labels.get(self.pod_label()?).filter(is_allowed)
    }
}

impl<'de> Deserialize<'de> for NodeValues {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct AnyForm;

        impl<'de> Visitor<'de> for AnyForm {
            type Value = NodeValues;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a value, a list of values, or a map with values, fromLabel or byIndex")
            }

            fn visit_unit<E: Error>(self) -> Result<NodeValues, E> {
                StringsVisitor.visit_str(ANY_VALUE).map(NodeValues::Blank)
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<NodeValues, E> {
                StringsVisitor.visit_str(text).map(NodeValues::Listed)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<NodeValues, A::Error> {
                StringsVisitor.visit_seq(list).map(NodeValues::Listed)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<NodeValues, A::Error> {
                Box::deserialize(MapAccessDeserializer::new(map)).map(NodeValues::Detailed)
            }

            scalars_as_text!();
        }

        deserializer.deserialize_any(AnyForm)
    }
}

/// One of the three maps.
#[derive(Clone, Copy, PartialEq)]
pub enum NodeField {
    Require,
    Prefer,
    Deny,
}

impl NodeField {
    pub const ALL: [Self; 3] = [Self::Require, Self::Prefer, Self::Deny];

    pub fn path(self) -> &'static str {
        match self {
            Self::Require => "nodes.require",
            Self::Prefer => "nodes.prefer",
            Self::Deny => "nodes.deny",
        }
    }

    /// What a node must meet, for one key of this map.
    pub fn requirement(self, key: &str, values: &[String]) -> Requirement {
        let (operator, values) = match (self, values) {
            (Self::Deny, [any]) if any == ANY_VALUE => ("DoesNotExist", Vec::new()),
            (Self::Deny, _) => ("NotIn", values.to_vec()),
            (_, [any]) if any == ANY_VALUE => ("Exists", Vec::new()),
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
    pub fn entries(&self, field: NodeField) -> impl Iterator<Item = (&str, &NodeValues)> {
        let map = match field {
            NodeField::Require => &self.require,
            NodeField::Prefer => &self.prefer,
            NodeField::Deny => &self.deny,
        };
        map.iter().flatten().map(|(key, values)| (key.as_str(), values))
    }

    pub fn tell_replicas_apart(&self) -> bool {
        let differs = |values: &NodeValues| {
            values.details().is_some_and(|details| details.by_index.is_some())
                || values.pod_label().is_some_and(|key| PER_POD_LABELS.contains(&key))
        };
        self.entries(NodeField::Require).chain(self.entries(NodeField::Prefer)).any(|(_, values)| differs(values))
    }
}
