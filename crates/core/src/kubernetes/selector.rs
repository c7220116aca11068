//! A label selector.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

use super::{Labels, Operator, Requirement};

/// Conditions that must all hold. With none, it selects everything.
#[derive(Clone, Debug, Default)]
pub struct Selector {
    pub labels: BTreeMap<String, String>,
    pub expressions: Vec<Requirement>,
}

impl Selector {
    pub fn selects(&self, labels: &Labels<'_>) -> bool {
        self.labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.expressions.iter().all(|requirement| requirement.holds(labels.get(&requirement.key)))
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.expressions.is_empty()
    }

    /// About how many label lookups [`Self::selects`] may need.
    pub fn lookups(&self) -> usize {
        self.labels.len() + self.expressions.iter().map(Requirement::lookups).sum::<usize>()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.labels.keys().chain(self.expressions.iter().map(|each| &each.key)).map(String::as_str)
    }

    /// The labels that every selected pod has.
    pub fn fixed_labels(&self) -> impl Iterator<Item = (&str, &str)> {
        let equalities = self.expressions.iter().filter(|each| each.operator == Operator::In && each.values.len() == 1);
        self.labels.iter().chain(equalities.map(|each| (&each.key, &each.values[0]))).map(|it| (&**it.0, &**it.1))
    }

    /// Whether it tells pods apart by the value of one of these labels.
    pub fn reads_value_of(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.labels.contains_key(*key))
            || self.expressions.iter().any(|each| each.reads_value() && keys.contains(&each.key.as_str()))
    }

    /// Narrows it to pods whose label has this value.
    pub fn require(&mut self, key: &str, value: &str) {
        if self.labels.entry(key.to_owned()).or_insert_with(|| value.to_owned()) != value {
            self.expressions.push(Requirement::equals(key, value));
        }
    }

    pub fn retain_keys(&mut self, keep: impl Fn(&str) -> bool) {
        self.labels.retain(|key, _| keep(key));
        self.expressions.retain(|each| keep(&each.key));
    }

    pub fn requirements(&self) -> impl Iterator<Item = Requirement> {
        self.labels.iter().map(|(key, value)| Requirement::equals(key, value)).chain(self.expressions.iter().cloned())
    }

    fn canonical(&self) -> BTreeSet<Requirement> {
        let sorted = |values: Vec<String>| BTreeSet::from_iter(values).into_iter().collect();
        self.requirements().map(|each| Requirement { values: sorted(each.values), ..each }).collect()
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
        let expressions = given.match_expressions.into_iter().flatten();
        Self {
            labels: given.match_labels.unwrap_or_default(),
            expressions: expressions
                .map(|each| Requirement::new(each.key, &each.operator, each.values.unwrap_or_default()))
                .collect(),
        }
    }
}

/// Leaves empty parts unset, as the API server stores them.
impl From<&Selector> for LabelSelector {
    fn from(selector: &Selector) -> Self {
        let expressions = selector.expressions.iter().map(|each| LabelSelectorRequirement {
            key: each.key.clone(),
            operator: each.operator.name().to_owned(),
            values: (!each.values.is_empty()).then(|| each.values.clone()),
        });
        Self {
            match_labels: (!selector.labels.is_empty()).then(|| selector.labels.clone()),
            match_expressions: (!selector.expressions.is_empty()).then(|| expressions.collect()),
        }
    }
}

/// In the syntax of `kubectl --selector`.
impl Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.requirements().map(|each| each.to_string()).collect::<Vec<_>>().join(","))
    }
}
