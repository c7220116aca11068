//! What keeps a pod off each node, and the smallest change that would place it.

use anyhow::Result;
use pod_placement_core::capacity::fit::{Attempt, Blocker, Remedy};
use pod_placement_core::message::{Quoted, counted, examples, one_line};
use serde::Serialize;

use crate::report::survey::Survey;
use crate::report::workload::Replica;

const LONGEST_VERDICT: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    /// Names no nodes, and has no groups for a pod that fits. Those take longer in a larger cluster.
    Brief,
    Full,
}

#[derive(PartialEq, Serialize)]
pub struct Diagnosis {
    /// Whether some node would take the pod now.
    pub fits: bool,
    /// The largest first.
    pub groups: Vec<NodeGroup>,
    pub remedy: Option<Remedy>,
    /// What else may be holding it.
    pub doubts: Vec<String>,
    /// What the scheduler said when it last turned the pod away.
    pub scheduler: Option<String>,
}

#[derive(PartialEq, Serialize)]
pub struct NodeGroup {
    pub code: &'static str,
    pub message: String,
    pub nodes: Vec<String>,
    #[serde(skip)]
    pub count: usize,
    /// What to do about a volume, which no change to the pod's rules gets past.
    #[serde(skip)]
    way_out: Option<String>,
}

impl Diagnosis {
    pub fn of(replica: &Replica<'_>, survey: &Survey<'_>, length: Length) -> Result<Self> {
        let (pod, volumes) = (replica.pod()?, survey.volumes(replica));
        let mut doubts = Vec::new();
        doubts.extend(pod.is_gated().then(|| "it waits for its schedulingGates to be removed".to_owned()));
        doubts.extend(
            (!pod.is_scheduled_as_usual()).then(|| "it waits for another scheduler, or for its gang".to_owned()),
        );
        let unknown = |claim| format!("the claim {} is not bound, or its volume could not be read", Quoted(claim));
        doubts.extend(volumes.unknown.iter().map(unknown));

        let conditions = replica.conditions();
        let refusal = conditions.into_iter().find(|it| it.type_ == "PodScheduled" && it.status == "False");
        let scheduler = refusal.and_then(|it| it.message.or(it.reason)).map(|text| one_line(&text, LONGEST_VERDICT));
        Ok(Self { doubts, scheduler, ..Self::new(&Attempt::new(&survey.site, pod, &volumes.mounts), length) })
    }

    pub fn new(attempt: &Attempt<'_>, length: Length) -> Self {
        let fits = attempt.open_node().is_some();
        let groups = if fits && length == Length::Brief { Vec::new() } else { attempt.groups() };
        let remedy = if fits { None } else { attempt.remedy(&groups) };
        let names = |group| attempt.nodes_of(group).iter().map(|node| node.name.to_string()).collect();
        let groups = groups.iter().map(|group| NodeGroup {
            code: group.blocker.as_ref().map_or("fits", Blocker::code),
            message: attempt.describe(group),
            nodes: if length == Length::Full { names(group) } else { Vec::new() },
            count: group.count(),
            way_out: match &group.blocker {
                Some(Blocker::NoClaim(claim)) => Some(format!("create the claim {}", Quoted(claim))),
                Some(Blocker::Volume(claim)) => Some(format!(
                    "a restart will not help; give it a node that can reach the volume of the claim {}, or a new volume",
                    Quoted(claim)
                )),
                _ => None,
            },
        });
        Self { fits, groups: groups.collect(), remedy, doubts: Vec::new(), scheduler: None }
    }

    pub fn in_short(&self) -> String {
        match (self.fits, self.doubts.first().or(self.scheduler.as_ref())) {
            (true, Some(cause)) => cause.clone(),
            (true, None) => "a node would take it now".to_owned(),
            (false, _) => {
                examples(self.groups.iter().map(|it| format!("{} ({})", counted(it.count as u64, "node"), it.message)))
            }
        }
    }

    pub fn advice(&self) -> String {
        let way_out = self.groups.iter().find_map(|group| group.way_out.clone());
        match &self.remedy {
            Some(remedy) => remedy.message.clone(),
            None if self.fits => "no rule keeps it off every node; if it stays Pending, read its events".to_owned(),
            None => {
                way_out.unwrap_or_else(|| "no small change would place it; add a node that meets its rules".to_owned())
            }
        }
    }
}
