//! The checks, one to a file. Each reads a workload and gives findings.

mod advice;
mod pending;
mod prospects;
mod scale_down;
mod settings;
mod siblings;
mod spread;
mod stranded;

use anyhow::Result;
use pod_placement_core::kubernetes::Pod;

use super::kubectl::Kubectl;
use super::model::{Entry, Layout, Mend, Status};
use super::survey::Survey;
use super::workload::{Replica, Workload};
use crate::input::Omission;
use prospects::Prospects;

/// What the checks know of one workload.
struct Case<'a> {
    survey: &'a Survey<'a>,
    workload: &'a Workload<'a>,
    layout: &'a Layout,
    kubectl: Kubectl<'a>,
    /// None without settings.
    prospects: Option<Prospects<'a>>,
}

pub fn examine(survey: &Survey<'_>, workload: &Workload<'_>) -> Result<Entry> {
    let (layout, prospects) = (Layout::of(workload, survey), Prospects::of(workload, survey));
    let (prospects, fault) = prospects.map_or_else(|fault| (None, Some(fault)), |prospects| (prospects, None));
    let unjudged = fault.map(|fault| Omission {
        origin: workload.replicas[0].manifest.origin.clone(),
        reason: format!("the settings cannot be applied to {}: {fault:#}", workload.id),
    });
    let note = prospects.as_ref().and_then(|prospects| prospects.advice.clone());
    let case = Case { survey, workload, layout: &layout, kubectl: Kubectl { survey, workload }, prospects };

    let mut findings = Vec::from_iter(pending::check(&case)?);
    findings.extend(settings::check(&case));
    let mut status = Status::Single;
    if workload.is_service() && layout.replicas > 1 {
        let crowding = spread::check(&case)?;
        let is_together = if survey.zones.len() > 1 { layout.left_after_zone } else { layout.left_after_node } == 0;
        status = if is_together { Status::Pinned } else { Status::Healthy };
        if crowding.is_empty() {
            findings.extend(scale_down::check(&case)?);
        }
        findings.extend(crowding);
        findings.extend(siblings::check(&case)?);
    }
    findings.sort_by_key(|finding| finding.code);
    if let Some(worst) = findings.first() {
        status = if worst.code.is_risk() { Status::AtRisk } else { Status::Noticed };
    }
    Ok(Entry { id: workload.id.clone(), status, layout, findings, note, unjudged })
}

impl Case<'_> {
    /// The replica's pod, held to the nodes that today's settings would give its replacement.
    fn renewed<'r>(&self, replica: &'r Replica<'_>) -> Result<Pod<'r>> {
        let mut pod = replica.pod()?;
        if let Some(limits) = self.prospects.as_ref().and_then(|it| it.node_limits.get(replica.name())) {
            pod.nodes.required.clone_from(&limits.required);
            pod.tolerations.extend(limits.tolerations.iter().cloned());
        }
        Ok(pod)
    }

    /// Gets new pods in place of these: by a rollout where there can be one.
    fn renew(&self, replicas: &[&Replica<'_>], so_that: &str) -> Mend {
        match self.kubectl.restart() {
            Some(command) => {
                self.unless_blocked(Mend { advice: format!("restart it, {so_that}"), command: Some(command) })
            }
            None => self.replace(replicas, so_that),
        }
    }

    /// One at a time, so that the workload stays up.
    fn replace(&self, replicas: &[&Replica<'_>], so_that: &str) -> Mend {
        if self.workload.is_bare_pod() {
            return Mend::by_hand("nothing would replace this pod, so create it again yourself");
        }
        let advice = match replicas.len() {
            1 => format!("delete a pod, {so_that}"),
            count => format!("delete {count} pods, one at a time, {so_that}; report again for the next"),
        };
        self.unless_blocked(Mend { advice, command: replicas.first().and_then(|first| self.kubectl.delete(first)) })
    }

    fn unless_blocked(&self, mend: Mend) -> Mend {
        match self.prospects.as_ref().is_some_and(Prospects::is_blocked) {
            true => Mend::by_hand("a restart will not help until its replacements can run"),
            false => mend,
        }
    }
}
