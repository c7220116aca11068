//! A label selector.

use std::fmt::{self, Display};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::{Labels, Requirement};

/// Requirements that must all hold. With none, it selects everything.
#[derive(Clone, Debug, Default)]
pub struct Selector(pub Vec<Requirement>);

impl Selector {
    pub fn selects(&self, labels: &Labels<'_>) -> bool {
        self.0.iter().all(|requirement| requirement.holds(labels.get(&requirement.key)))
    }

    /// Whether it tells pods apart by the value of one of these labels.
    pub fn reads_value_of(&self, keys: &[&str]) -> bool {
        self.0.iter().any(|requirement| requirement.reads_value() && keys.contains(&requirement.key.as_str()))
    }

    fn canonical(&self) -> Vec<Requirement> {
        let mut requirements = self.0.clone();
        for requirement in &mut requirements {
            requirement.values.sort_unstable();
            requirement.values.dedup();
        }
        requirements.sort_unstable();
        requirements.dedup();
        requirements
    }
}

/// Order, repeats, and the choice of `matchLabels` or `In` make no difference.
impl PartialEq for Selector {
    fn eq(&self, other: &Self) -> bool {
        self.canonical() == other.canonical()
    }
}

impl From<LabelSelector> for Selector {
    fn from(given: LabelSelector) -> Self {
        let mut requirements = Vec::new();
        for (key, value) in given.match_labels.unwrap_or_default() {
            requirements.push(Requirement::new(key, "In", vec![value]));
        }
        for each in given.match_expressions.unwrap_or_default() {
            requirements.push(Requirement::new(each.key, &each.operator, each.values.unwrap_or_default()));
        }
        Self(requirements)
    }
}

/// In the syntax of `kubectl --selector`.
impl Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(ToString::to_string).collect::<Vec<_>>().join(","))
    }
}
