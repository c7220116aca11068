//! The jobs that the policy is deployed for. Each is a ClusterAdmissionPolicy of its own, because each
//! must behave differently when the policy server is down.

use std::collections::BTreeSet;

use pod_placement_core::settings::{Exempt, Needs};
use serde_json::{Value, json};

use super::access::{self, Read};
use super::{calls, settings};

/// Room for the first list after a start, which is the slow one.
const SECONDS_IF_CLOSED: u32 = 10;
/// Shorter, since a server that hangs delays each request by this much.
const SECONDS_IF_OPEN: u32 = 5;
/// Kubewarden counts whole ticks of a one-second clock, so its timeout can expire a second early.
pub const LEAST_SERVER_TIMEOUT: u32 = SECONDS_IF_OPEN + 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Instance {
    Main,
    Validating,
    KeepSpread,
    Scale,
    Audit,
}

impl Instance {
    pub fn needed(needs: Needs) -> Vec<Self> {
        let ranks = needs.keep_spread && needs.mutation;
        let is_needed = |instance: &Self| match instance {
            Self::Main => needs.pod_rules || needs.capacity || !ranks,
            Self::Validating => needs.limits && needs.mutation,
            Self::KeepSpread => ranks,
            Self::Scale => needs.capacity,
            Self::Audit => needs.pod_rules,
        };
        [Self::Main, Self::Validating, Self::KeepSpread, Self::Scale, Self::Audit]
            .into_iter()
            .filter(is_needed)
            .collect()
    }

    pub fn suffix(self) -> &'static str {
        match self {
            Self::Main => "",
            Self::Validating => "-validating",
            Self::KeepSpread => "-keep-spread",
            Self::Scale => "-scale",
            Self::Audit => "-audit",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Main => "Applies the settings to new pods and workloads, and to changes of their placement.",
            Self::Validating => "Runs after every mutating webhook, so that none of them can take a pod past a limit.",
            Self::KeepSpread => "Ranks pods as they are bound to nodes, so that a scale-down leaves the zones even.",
            Self::Scale => "Checks capacity when a replica count changes. Scaling goes ahead if the server is down.",
            Self::Audit => "For Kubewarden's background audit. The API server never calls it.",
        }
    }

    /// All but the module and the server's name.
    pub fn spec(self, needs: Needs, exempt: &Exempt, written: &Value, server_timeout: Option<u32>) -> Value {
        let (failure_policy, seconds) =
            if self.fails_closed(needs) { ("Fail", SECONDS_IF_CLOSED) } else { ("Ignore", SECONDS_IF_OPEN) };
        let mut conditions = self.conditions(needs);
        conditions.extend(calls::outside_exempt_globs(exempt).filter(|_| self != Self::Audit));
        let mut spec = json!({
            "settings": match self {
                Self::Validating | Self::Audit => settings::without_mutation(written),
                Self::Main | Self::KeepSpread | Self::Scale => settings::spelt_out(written),
            },
            "mutating": self == Self::KeepSpread || (self == Self::Main && needs.mutation && needs.pod_rules),
            // An audit counts "allowed with a patch" as a pass, so it has an instance that never patches.
            "backgroundAudit": self == Self::Audit,
            "failurePolicy": failure_policy,
            "timeoutSeconds": seconds,
            "rules": self.rules(needs),
        });
        let unless_empty = |list: Vec<Value>| (!list.is_empty()).then_some(list);
        let optional = json!({
            // Kubewarden's own expiry is a refusal even under Ignore, so it should come after the API server's.
            // Only the server's default may be that late.
            "timeoutEvalSeconds": server_timeout.is_none_or(|default| default <= seconds).then_some(seconds),
            "mode": (self == Self::Audit).then_some("monitor"),
            "namespaceSelector": calls::outside_exempt_names(exempt),
            "matchConditions": unless_empty(conditions),
            "contextAwareResources": unless_empty(access::allow_list(&self.reads(needs))),
        });
        json_patch::merge(&mut spec, &optional);
        spec
    }

    pub fn reads(self, needs: Needs) -> BTreeSet<Read> {
        let judges_templates = self != Self::KeepSpread;
        let counts_capacity = needs.capacity && matches!(self, Self::Main | Self::Scale);
        let wanted: [(bool, &[Read]); 8] = [
            (needs.namespaces, access::FOR_NAMESPACE_RULES),
            (needs.peers && judges_templates, access::FOR_PEERS),
            (needs.limits && judges_templates, access::FOR_LIMITS),
            (needs.siblings && needs.mutation && self == Self::Main, access::FOR_FIRST_REPLICAS),
            (counts_capacity, access::FOR_CAPACITY),
            (counts_capacity && needs.karpenter, access::FOR_KARPENTER),
            (self == Self::Scale, access::FOR_SCALING),
            (self == Self::KeepSpread, access::FOR_KEEP_SPREAD),
        ];
        wanted.into_iter().filter(|(is_wanted, _)| *is_wanted).flat_map(|(_, reads)| reads).copied().collect()
    }

    fn fails_closed(self, needs: Needs) -> bool {
        matches!(self, Self::Main | Self::Validating) && needs.fails_closed()
    }

    fn rules(self, needs: Needs) -> Vec<Value> {
        match self {
            Self::Main if !needs.pod_rules => calls::workloads(),
            // Other workloads rightly lack the rules that their pods will get.
            Self::Validating | Self::Audit if needs.mutation => calls::pods_and_daemon_sets(),
            Self::Main | Self::Validating | Self::Audit => calls::pods_and_workloads(),
            Self::KeepSpread => calls::bindings(),
            Self::Scale => calls::replica_counts(),
        }
    }

    fn conditions(self, needs: Needs) -> Vec<Value> {
        match self {
            Self::Main | Self::Validating => {
                let node_agents = self.fails_closed(needs).then(calls::not_a_daemon_sets_pod);
                [calls::placement_may_change()].into_iter().chain(node_agents).collect()
            }
            Self::KeepSpread => Vec::new(),
            Self::Scale => vec![calls::only_replicas_change()],
            Self::Audit => vec![calls::never()],
        }
    }
}
