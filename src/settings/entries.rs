//! Entries of `spread` and `antiAffinity`.

use k8s_openapi::api::core::v1::TopologySpreadConstraint;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde::Deserialize;

use super::loose::{Choice, Scalar, Strings, choice};
use super::selector::{self, Expression, MatchLabels, Selector};

choice!(WhenUnsatisfiable { ScheduleAnyway, DoNotSchedule });
choice!(InclusionPolicy { Honor, Ignore });
choice!(Strength { Preferred, Required });

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SpreadEntry {
    /// `zone`, `hostname`, or any other node label key.
    pub(super) topology_key: Scalar,
    /// Default: 1.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    max_skew: Option<i32>,
    /// Default: ScheduleAnyway.
    when_unsatisfiable: Option<WhenUnsatisfiable>,
    /// Only with DoNotSchedule.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub(super) min_domains: Option<i32>,
    /// As in Kubernetes.
    node_affinity_policy: Option<InclusionPolicy>,
    /// Default: Honor with DoNotSchedule, else as in Kubernetes.
    node_taints_policy: Option<InclusionPolicy>,
}

impl SpreadEntry {
    /// Soft, with every default. `highAvailability` puts it on the zone key.
    pub(super) const SOFT: &'static Self = &Self {
        topology_key: Scalar(String::new()),
        max_skew: None,
        when_unsatisfiable: None,
        min_domains: None,
        node_affinity_policy: None,
        node_taints_policy: None,
    };

    pub fn max_skew(&self) -> i32 {
        self.max_skew.unwrap_or(1)
    }

    pub fn is_hard(&self) -> bool {
        self.when_unsatisfiable == Some(WhenUnsatisfiable::DoNotSchedule)
    }

    pub fn to_constraint(&self, key: &str, peers: LabelSelector) -> TopologySpreadConstraint {
        // Without Honor, a tainted or failed node would count as an empty domain and block the rest.
        let taints_policy = self.node_taints_policy.or(self.is_hard().then_some(InclusionPolicy::Honor));
        TopologySpreadConstraint {
            topology_key: key.to_owned(),
            label_selector: Some(peers),
            max_skew: self.max_skew(),
            when_unsatisfiable: self.when_unsatisfiable.unwrap_or(WhenUnsatisfiable::ScheduleAnyway).name().to_owned(),
            min_domains: self.min_domains,
            node_affinity_policy: self.node_affinity_policy.map(|policy| policy.name().to_owned()),
            node_taints_policy: taints_policy.map(|policy| policy.name().to_owned()),
            match_label_keys: None,
        }
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AntiAffinityEntry {
    /// `zone`, `hostname`, or any other node label key.
    pub(super) topology_key: Scalar,
    /// Default: Preferred.
    #[serde(rename = "type")]
    strength: Option<Strength>,
    /// For Preferred. Default: 100.
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 100)))]
    weight: Option<i32>,
    /// The pods to keep away from. Default: the pod's own peers.
    pub away_from: Option<AwayFrom>,
}

impl AntiAffinityEntry {
    pub fn is_hard(&self) -> bool {
        self.strength == Some(Strength::Required)
    }

    pub fn weight(&self) -> i32 {
        self.weight.unwrap_or(100)
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AwayFrom {
    pub(super) match_labels: Option<MatchLabels>,
    pub(super) match_expressions: Option<Vec<Expression>>,
    /// Only pods that share this pod's value of these labels.
    same_labels: Option<Strings>,
    /// Default: the pod's own namespace.
    namespaces: Option<Strings>,
    pub(super) namespace_selector: Option<Selector>,
}

impl AwayFrom {
    pub fn selector(&self) -> LabelSelector {
        selector::to_api(self.match_labels.as_ref(), self.match_expressions.as_deref())
    }

    pub fn same_labels(&self) -> &[String] {
        self.same_labels.as_deref().unwrap_or_default()
    }

    pub fn namespaces(&self) -> &[String] {
        self.namespaces.as_deref().unwrap_or_default()
    }

    pub fn namespace_selector(&self) -> Option<LabelSelector> {
        self.namespace_selector.as_ref().map(Selector::to_api)
    }
}
