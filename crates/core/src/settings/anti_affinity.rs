//! An entry of `antiAffinity`.

use serde::Deserialize;

use super::loose::{List, Scalar, Strings, choice};
use super::selector::{Expression, LabelSelector, MatchLabels, selector_of};
use crate::kubernetes::{Selector, Strength};

choice!(TermType { Preferred, Required });

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AntiAffinityEntry {
    /// `zone`, `hostname`, or any other node label key.
    pub(super) topology_key: Scalar,
    /// Default: Preferred.
    #[serde(rename = "type")]
    term_type: Option<TermType>,
    /// For Preferred. Default: 100.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 100)))]
    pub(super) weight: Option<i32>,
    /// The pods to keep away from. Default: the pod's own peers.
    pub(super) away_from: Option<AwayFrom>,
}

impl AntiAffinityEntry {
    pub fn is_hard(&self) -> bool {
        self.term_type == Some(TermType::Required)
    }

    pub fn strength(&self) -> Strength {
        if self.is_hard() { Strength::Required } else { Strength::Preferred }
    }

    /// None for a required term.
    pub fn weight(&self) -> Option<i32> {
        (!self.is_hard()).then(|| self.weight.unwrap_or(100))
    }

    /// None for the pod's own peers.
    pub fn away_from(&self) -> Option<&AwayFrom> {
        self.away_from.as_ref()
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AwayFrom {
    match_labels: Option<MatchLabels>,
    match_expressions: Option<List<Expression>>,
    /// Only pods that share this pod's value of these labels.
    same_labels: Option<Strings>,
    /// Default: the pod's own namespace.
    namespaces: Option<Strings>,
    pub(super) namespace_selector: Option<LabelSelector>,
}

impl AwayFrom {
    pub fn selector(&self) -> Selector {
        selector_of(self.match_labels.as_ref(), self.match_expressions.as_ref())
    }

    pub fn same_labels(&self) -> &[String] {
        self.same_labels.as_deref().unwrap_or_default()
    }

    pub fn namespaces(&self) -> &[String] {
        self.namespaces.as_deref().unwrap_or_default()
    }

    pub fn namespace_selector(&self) -> Option<&Selector> {
        self.namespace_selector.as_deref()
    }
}
