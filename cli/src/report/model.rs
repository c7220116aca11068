//! The report, as JSON gives it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use pod_placement_core::message::{Quoted, counted};
use serde::Serialize;

use super::survey::Survey;
use super::workload::Workload;
use crate::input::{Id, Omission};

#[derive(Serialize)]
pub struct Report {
    pub summary: Summary,
    pub zones: Vec<Zone>,
    /// The worst first.
    pub workloads: Vec<Entry>,
    /// About the cluster as a whole, or what could not be seen of it.
    pub notes: Vec<Note>,
    pub unreadable: Vec<Omission>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub workloads: usize,
    pub at_risk: usize,
    pub noticed: usize,
    pub healthy: usize,
    pub pinned: usize,
    pub single: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Zone {
    pub name: String,
    pub nodes: usize,
    /// The workloads of several replicas that have them all here.
    pub takes_down: usize,
}

#[derive(Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub id: Id,
    pub status: Status,
    #[serde(flatten)]
    pub layout: Layout,
    /// The worst first.
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub note: Option<Note>,
    /// Why the settings could not be applied to it.
    #[serde(skip)]
    pub unjudged: Option<Omission>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    AtRisk,
    /// It has findings, and none is a risk.
    Noticed,
    /// In one zone, or on one node, because its rules allow or want no other.
    Pinned,
    Healthy,
    /// One replica, or pods that do not stand in for each other.
    Single,
}

/// Where a workload's replicas are.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    /// Those that have a node.
    pub replicas: usize,
    pub pending: usize,
    /// By zone and then by node. Nodes without a zone are under the empty name.
    pub zones: BTreeMap<String, BTreeMap<String, usize>>,
    pub left_after_zone: usize,
    pub left_after_node: usize,
}

#[derive(Serialize)]
pub struct Finding {
    pub code: Code,
    pub message: String,
    #[serde(flatten)]
    pub mend: Mend,
}

#[derive(Serialize)]
pub struct Mend {
    #[serde(rename = "mend")]
    pub advice: String,
    pub command: Option<String>,
}

#[derive(Clone, Serialize)]
pub struct Note {
    pub code: &'static str,
    pub message: String,
}

/// The worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Code {
    OneNode,
    OneZone,
    ReplacementRefused,
    Pending,
    ReplacementPending,
    OutsideLimits,
    Uneven,
    ScaleDown,
    RuleSelectsNoSibling,
    RulesMissing,
    RulesStale,
}

impl Code {
    pub fn is_risk(self) -> bool {
        self <= Self::Uneven
    }

    pub fn is_crowding(self) -> bool {
        matches!(self, Self::OneNode | Self::OneZone | Self::Uneven)
    }

    /// Stays the same from release to release. docs/report.md lists them.
    pub fn name(self) -> &'static str {
        match self {
            Self::OneNode => "one-node",
            Self::OneZone => "one-zone",
            Self::ReplacementRefused => "replacement-refused",
            Self::Pending => "pending",
            Self::ReplacementPending => "replacement-pending",
            Self::OutsideLimits => "outside-limits",
            Self::Uneven => "uneven",
            Self::ScaleDown => "scale-down-unbalances",
            Self::RuleSelectsNoSibling => "rule-selects-no-sibling",
            Self::RulesMissing => "rules-missing",
            Self::RulesStale => "rules-stale",
        }
    }
}

impl From<Code> for &'static str {
    fn from(code: Code) -> Self {
        code.name()
    }
}

impl Mend {
    pub fn by_hand(advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), command: None }
    }
}

impl Layout {
    pub fn of(workload: &Workload<'_>, survey: &Survey<'_>) -> Self {
        let mut zones: BTreeMap<String, BTreeMap<String, usize>> = BTreeMap::new();
        for pod in workload.replicas.iter().map(|replica| &replica.resident.pod) {
            let Some(node) = pod.node_name() else { continue };
            let zone = survey.site.node_of(pod).and_then(|node| node.labels.get(&survey.material.zone_key));
            *zones.entry(zone.unwrap_or_default().to_owned()).or_default().entry(node.to_owned()).or_default() += 1;
        }
        let on_nodes = || zones.values().flat_map(BTreeMap::values).copied();
        let in_zones = zones.iter().filter(|(name, _)| !name.is_empty()).map(|(_, nodes)| nodes.values().sum());
        let replicas = on_nodes().sum();
        Self {
            replicas,
            pending: workload.replicas.iter().filter(|replica| replica.is_pending()).count(),
            left_after_zone: replicas - in_zones.max().unwrap_or(0),
            left_after_node: replicas - on_nodes().max().unwrap_or(0),
            zones,
        }
    }

    pub fn in_zone(&self, zone: &str) -> usize {
        self.zones.get(zone).map_or(0, |nodes| nodes.values().sum())
    }
}

impl Report {
    pub fn new(survey: &Survey<'_>, mut workloads: Vec<Entry>) -> Self {
        workloads.sort_by_key(|Entry { status, layout, findings, .. }| {
            let percent_left = (100 * layout.left_after_zone).checked_div(layout.replicas);
            (*status, findings.first().map(|worst| worst.code), percent_left, Reverse(layout.replicas))
        });
        let count = |status| workloads.iter().filter(|entry| entry.status == status).count();
        let summary = Summary {
            workloads: workloads.len(),
            at_risk: count(Status::AtRisk),
            noticed: count(Status::Noticed),
            healthy: count(Status::Healthy),
            pinned: count(Status::Pinned),
            single: count(Status::Single),
        };

        let mut zones: Vec<_> =
            survey.zones.iter().map(|&name| Zone { name: name.to_owned(), nodes: 0, takes_down: 0 }).collect();
        survey.site.nodes.iter().filter_map(|node| survey.zone_of(node)).for_each(|zone| zones[zone].nodes += 1);
        let services = workloads.iter().filter(|entry| entry.status != Status::Single).map(|entry| &entry.layout);
        for name in services.filter(|it| it.replicas > 1 && it.left_after_zone == 0).flat_map(|it| it.zones.keys()) {
            survey.zones.binary_search(&&**name).into_iter().for_each(|zone| zones[zone].takes_down += 1);
        }

        let gaps = survey.material.gaps.iter().map(|gap| Note { code: "no-access", message: gap.to_string() });
        // Each is said once, however many workloads it is true of.
        let once: BTreeMap<_, _> = workloads.iter().rev().flat_map(|it| &it.note).map(|it| (it.code, it)).collect();
        let notes = gaps.chain(Note::on_zones(survey)).chain(once.into_values().cloned()).collect();
        let unreadable =
            survey.unreadable.iter().chain(workloads.iter().flat_map(|it| &it.unjudged)).cloned().collect();
        Self { summary, zones, workloads, notes, unreadable }
    }

    pub fn has_zones(&self) -> bool {
        self.zones.len() > 1
    }
}

impl Note {
    fn on_zones(survey: &Survey<'_>) -> Option<Self> {
        let (code, cause) = match survey.zones[..] {
            [] => ("no-zones", format!("no node has the label {}", Quoted(&survey.material.zone_key))),
            [only] => ("one-zone-cluster", format!("the cluster has only the zone {}", Quoted(only))),
            _ => return None,
        };
        Some(Self { code, message: format!("{cause}, so only the loss of a node is judged") })
    }
}

impl Summary {
    /// What was counted and is not listed.
    pub fn quiet(&self) -> String {
        format!("{} healthy, {} pinned on purpose, {} with nothing to spread", self.healthy, self.pinned, self.single)
    }

    pub fn headline(&self) -> String {
        let noticed = if self.noticed > 0 { format!(", and {} with notices", self.noticed) } else { String::new() };
        format!("{} of {} at risk{noticed}", self.at_risk, counted(self.workloads as u64, "workload"))
    }
}
