//! The fields of the settings' top level, or of one override. An unset field inherits.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::anti_affinity::AntiAffinityEntry;
use super::autoscaler::Autoscaler;
use super::exempt::Exempt;
use super::loose::{List, Scalar, Strings, choice};
use super::matcher::Matcher;
use super::nodes::Nodes;
use super::spread::SpreadEntry;
use super::tolerations::Tolerations;

pub const ONLY_AT_THE_TOP: [&str; 3] = ["exempt", "namespaceAnnotations", "overrides"];
pub const ONLY_IN_OVERRIDES: [&str; 2] = ["name", "match"];

/// Settings of the pod-placement policy.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Layer {
    /// Spread long-running pods over zones and nodes, where `spread` is not set. Never leaves a pod Pending.
    /// Light adds no anti-affinity: it is for Karpenter and very large clusters, where every node has a zone.
    pub high_availability: Option<HighAvailability>,
    /// Keep a Deployment even over zones when it scales down. Default: true under highAvailability.
    pub keep_spread: Option<bool>,
    /// The node label that `zone` stands for. Default: topology.kubernetes.io/zone.
    pub zone_key: Option<Scalar>,
    /// Topology spread constraints to add.
    pub spread: Option<List<SpreadEntry>>,
    /// Pod anti-affinity terms to add.
    pub anti_affinity: Option<List<AntiAffinityEntry>>,
    /// Which labels identify the replicas of one workload.
    pub peers: Option<Peers>,
    /// Which nodes pods must, should and must not run on.
    pub nodes: Option<Nodes>,
    /// Which tolerations pods get, may have and must not have.
    pub tolerations: Option<Tolerations>,
    /// Whether a pod may set spec.nodeName. Default: only where no limit is in force.
    pub allow_node_name: Option<bool>,
    /// What to do when a workload's replicas cannot all be placed. Default: Ignore.
    pub capacity: Option<Capacity>,
    /// The nodes that may be added, for `capacity` to count.
    pub autoscaler: Option<Autoscaler>,
    /// With false, report what is missing instead of adding it. Default: true.
    pub mutate: Option<bool>,
    /// Whether a violation refuses the request or only warns. Default: Deny.
    pub on_violation: Option<OnViolation>,

    /// Requests that the policy leaves alone.
    pub exempt: Option<Box<Exempt>>,
    /// Honour the Namespace annotations of the PodNodeSelector and PodTolerationRestriction plugins.
    pub namespace_annotations: Option<bool>,
    /// Rules for some pods only. Every matching override applies, in order, over the base.
    #[cfg_attr(feature = "schema", schemars(with = "Option<bool>"))]
    pub overrides: Option<List<IgnoredAny>>,

    /// Appears in messages, in the record and in the audit annotation.
    pub name: Option<Scalar>,
    /// All that is given must hold.
    #[serde(rename = "match")]
    pub matcher: Option<Box<Matcher>>,
    /// Whether the override matches by `firstReplicas`.
    #[serde(skip)]
    pub is_floor: bool,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Peers {
    /// If set, only these label keys, and the template hash, identify a workload.
    pub labels: Option<Strings>,
    /// Label keys that never identify a workload.
    pub ignore_labels: Option<Strings>,
}

choice!(HighAvailability { False, True, Light });
choice!(Capacity { Ignore, Warn, Deny });
choice!(OnViolation { Deny, Warn });

impl Layer {
    /// None at the top level.
    pub fn name(&self) -> Option<&str> {
        self.name.as_ref().map(|name| &*name.0)
    }
}
