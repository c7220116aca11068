//! The placement fields, as written in the base or in one override. An unset field inherits.

use serde::Deserialize;

use super::entries::{AntiAffinityEntry, SpreadEntry};
use super::loose::{Scalar, Strings, choice};
use super::nodes::Nodes;
use super::tolerations::Tolerations;
use crate::json::{Fault, Field, Json, Text};

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rules {
    /// Spread long-running pods over zones and nodes, where `spread` is not set. Never leaves a pod Pending.
    pub high_availability: Option<bool>,
    /// The node label that `zone` stands for. Default: topology.kubernetes.io/zone.
    pub zone_key: Option<Scalar>,
    /// Topology spread constraints to add.
    pub spread: Option<Vec<SpreadEntry>>,
    /// Pod anti-affinity terms to add.
    pub anti_affinity: Option<Vec<AntiAffinityEntry>>,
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
    /// With false, report what is missing instead of adding it. Default: true.
    pub mutate: Option<bool>,
    /// Whether a violation refuses the request or only warns. Default: Deny.
    pub on_violation: Option<OnViolation>,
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

choice!(Capacity { Ignore, Warn, Deny });
choice!(OnViolation { Deny, Warn });

impl Capacity {
    pub fn is_on(self) -> bool {
        self != Self::Ignore
    }
}

impl Rules {
    /// Reads the fields of an opened object, other than the `siblings` that its owner reads.
    pub fn read(object: Field<'_>, siblings: &[&str]) -> Result<Self, Fault> {
        let own = object.entries()?.iter().filter(|(key, _)| !siblings.contains(&&**key));
        let fields = own.map(|(key, value)| (Text::from(&**key), value.view())).collect();
        Self::deserialize(Json::Object(fields)).map_err(|fault| {
            // The only fault with no path of its own is an unknown field, which lists the known ones.
            let fault =
                if fault.is_shallow() { fault.noting(format_args!(", {}", siblings.join(", "))) } else { fault };
            object.locate(fault)
        })
    }
}
