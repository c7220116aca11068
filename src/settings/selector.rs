//! A label selector as the settings take it: loosely typed, and with no unknown fields.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use serde::Deserialize;

use super::loose::{Choice, Scalar, Strings, choice};
use crate::kubernetes::{Labels, Operator};

pub type MatchLabels = BTreeMap<String, Scalar>;

choice!(SetOperator { In, NotIn, Exists, DoesNotExist });

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Selector {
    pub match_labels: Option<MatchLabels>,
    pub match_expressions: Option<Vec<Expression>>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Expression {
    pub key: Scalar,
    pub operator: SetOperator,
    values: Option<Strings>,
}

impl Expression {
    pub fn values(&self) -> &[String] {
        self.values.as_deref().unwrap_or_default()
    }
}

impl Selector {
    pub fn selects(&self, labels: &Labels<'_>) -> bool {
        self.match_labels.iter().flatten().all(|(key, value)| labels.get(key) == Some(&value.0))
            && self.match_expressions.iter().flatten().all(|each| {
                Operator::parse(each.operator.name(), each.values()).holds(each.values(), labels.get(&each.key.0))
            })
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let in_expressions = self.match_expressions.iter().flatten().map(|each| &each.key.0);
        self.match_labels.iter().flat_map(BTreeMap::keys).chain(in_expressions).map(String::as_str)
    }

    pub fn to_api(&self) -> LabelSelector {
        to_api(self.match_labels.as_ref(), self.match_expressions.as_deref())
    }
}

/// Leaves empty parts unset, as the API server stores them.
pub fn to_api(labels: Option<&MatchLabels>, expressions: Option<&[Expression]>) -> LabelSelector {
    let mut selector = LabelSelector::default();
    for (key, value) in labels.into_iter().flatten() {
        selector.match_labels.get_or_insert_default().insert(key.clone(), value.0.clone());
    }
    for each in expressions.unwrap_or_default() {
        selector.match_expressions.get_or_insert_default().push(LabelSelectorRequirement {
            key: each.key.0.clone(),
            operator: each.operator.name().to_owned(),
            values: (!each.values().is_empty()).then(|| each.values().to_vec()),
        });
    }
    selector
}
