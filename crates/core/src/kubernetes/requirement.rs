//! One condition on one label, as label selectors and node selectors both write it.

use std::fmt::{self, Display};

use k8s_openapi::api::core::v1::NodeSelectorRequirement;

const MOST_VALUES_SHOWN: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt(i64),
    Lt(i64),
    /// From a later Kubernetes, or malformed. Each caller picks the safe reading.
    Unknown,
}

impl Operator {
    pub fn parse(name: &str, values: &[String]) -> Self {
        match (name, values) {
            ("In", _) => Self::In,
            ("NotIn", _) => Self::NotIn,
            ("Exists", _) => Self::Exists,
            ("DoesNotExist", _) => Self::DoesNotExist,
            ("Gt", [bound]) => bound.parse().map_or(Self::Unknown, Self::Gt),
            ("Lt", [bound]) => bound.parse().map_or(Self::Unknown, Self::Lt),
            _ => Self::Unknown,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::In => "In",
            Self::NotIn => "NotIn",
            Self::Exists => "Exists",
            Self::DoesNotExist => "DoesNotExist",
            Self::Gt(_) => "Gt",
            Self::Lt(_) => "Lt",
            Self::Unknown => "Unknown",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Requirement {
    pub key: String,
    pub operator: Operator,
    pub values: Vec<String>,
}

impl Requirement {
    pub fn new(key: String, operator: &str, values: Vec<String>) -> Self {
        Self { key, operator: Operator::parse(operator, &values), values }
    }

    pub fn equals(key: &str, value: &str) -> Self {
        Self { key: key.to_owned(), operator: Operator::In, values: vec![value.to_owned()] }
    }

    pub fn exists(key: &str) -> Self {
        Self { key: key.to_owned(), operator: Operator::Exists, values: Vec::new() }
    }

    /// Whether a label with this value, or its absence, meets the condition.
    pub fn holds(&self, label: Option<&str>) -> bool {
        let listed = || label.is_some_and(|label| self.values.iter().any(|value| value == label));
        let number = || label.and_then(|label| label.parse::<i64>().ok());
        match self.operator {
            Operator::In => listed(),
            Operator::NotIn => !listed(),
            Operator::Exists => label.is_some(),
            Operator::DoesNotExist => label.is_none(),
            Operator::Gt(bound) => number().is_some_and(|number| number > bound),
            Operator::Lt(bound) => number().is_some_and(|number| number < bound),
            Operator::Unknown => false,
        }
    }

    /// About how much work [`Self::holds`] is, in label lookups.
    pub fn lookups(&self) -> usize {
        1 + self.values.len() / 4
    }

    /// Whether the label's value matters, and not just its presence.
    pub fn reads_value(&self) -> bool {
        self.operator != Operator::Exists
    }
}

impl From<NodeSelectorRequirement> for Requirement {
    fn from(given: NodeSelectorRequirement) -> Self {
        Self::new(given.key, &given.operator, given.values.unwrap_or_default())
    }
}

impl From<&Requirement> for NodeSelectorRequirement {
    fn from(requirement: &Requirement) -> Self {
        Self {
            key: requirement.key.clone(),
            operator: requirement.operator.name().to_owned(),
            values: Some(requirement.values.clone()).filter(|values| !values.is_empty()),
        }
    }
}

/// In the syntax of `kubectl --selector`, with a long list cut short. The record stores this text.
impl Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = &self.key;
        let list = |values: &[String]| match values.split_at_checked(MOST_VALUES_SHOWN) {
            Some((shown, rest @ [_, ..])) => format!("{},+{}", shown.join(","), rest.len()),
            _ => values.join(","),
        };
        match (self.operator, &self.values[..]) {
            (Operator::In, [value]) => write!(f, "{key}={value}"),
            (Operator::NotIn, [value]) => write!(f, "{key}!={value}"),
            (Operator::In, values) => write!(f, "{key} in ({})", list(values)),
            (Operator::NotIn, values) => write!(f, "{key} notin ({})", list(values)),
            (Operator::Exists | Operator::Unknown, _) => write!(f, "{key}"),
            (Operator::DoesNotExist, _) => write!(f, "!{key}"),
            (Operator::Gt(bound), _) => write!(f, "{key}>{bound}"),
            (Operator::Lt(bound), _) => write!(f, "{key}<{bound}"),
        }
    }
}
