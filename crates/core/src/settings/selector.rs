//! A label selector as the settings take it: loosely typed, and with no unknown fields.

use std::collections::BTreeMap;
use std::ops::Deref;

use serde::Deserialize;

use super::loose::{Choice, List, Nullable, Scalar, Strings, choice};
use crate::kubernetes::{Requirement, Selector};

pub type MatchLabels = BTreeMap<String, Scalar>;

choice!(SetOperator { In, NotIn, Exists, DoesNotExist });

#[derive(Deserialize)]
#[serde(from = "Written")]
pub struct LabelSelector {
    selector: Selector,
    /// Whether a part was written with nothing after it.
    pub has_null: bool,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Written {
    match_labels: Nullable<MatchLabels>,
    match_expressions: Nullable<List<Expression>>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Expression {
    key: Scalar,
    operator: SetOperator,
    values: Option<Strings>,
}

pub fn selector_of(labels: Option<&MatchLabels>, expressions: Option<&List<Expression>>) -> Selector {
    let requirement = |each: &Expression| {
        Requirement::new(each.key.0.clone(), each.operator.name(), each.values.as_deref().unwrap_or_default().to_vec())
    };
    let mut selector = Selector::default();
    labels.into_iter().flatten().for_each(|(key, value)| selector.require(key, &value.0));
    selector.expressions.extend(expressions.iter().flat_map(|list| list.iter()).map(requirement));
    selector
}

impl From<Written> for LabelSelector {
    fn from(written: Written) -> Self {
        Self {
            selector: selector_of(written.match_labels.get(), written.match_expressions.get()),
            has_null: written.match_labels.is_null() || written.match_expressions.is_null(),
        }
    }
}

impl Deref for LabelSelector {
    type Target = Selector;

    fn deref(&self) -> &Selector {
        &self.selector
    }
}
