//! One condition on one label, as label selectors and node selectors both write it.

use std::fmt::{self, Display};

use k8s_openapi::api::core::v1::NodeSelectorRequirement;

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

    /// Whether a label with this value, or its absence, meets the condition.
    pub fn holds(self, values: &[String], label: Option<&str>) -> bool {
        let listed = || label.is_some_and(|label| values.iter().any(|value| value == label));
        let number = || label.and_then(|label| label.parse::<i64>().ok());
        match self {
            Self::In => listed(),
            Self::NotIn => !listed(),
            Self::Exists => label.is_some(),
            Self::DoesNotExist => label.is_none(),
            Self::Gt(bound) => number().is_some_and(|number| number > bound),
            Self::Lt(bound) => number().is_some_and(|number| number < bound),
            Self::Unknown => false,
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

    pub fn holds(&self, label: Option<&str>) -> bool {
        self.operator.holds(&self.values, label)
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

/// In the syntax of `kubectl --selector`.
impl Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = &self.key;
        match (self.operator, &self.values[..]) {
            (Operator::In, [value]) => write!(f, "{key}={value}"),
            (Operator::NotIn, [value]) => write!(f, "{key}!={value}"),
            (Operator::In, values) => write!(f, "{key} in ({})", values.join(",")),
            (Operator::NotIn, values) => write!(f, "{key} notin ({})", values.join(",")),
            (Operator::Exists | Operator::Unknown, _) => write!(f, "{key}"),
            (Operator::DoesNotExist, _) => write!(f, "!{key}"),
            (Operator::Gt(bound), _) => write!(f, "{key}>{bound}"),
            (Operator::Lt(bound), _) => write!(f, "{key}<{bound}"),
        }
    }
}
