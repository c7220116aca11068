//! What today's settings make of the running pods, and of those that would replace them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::Result;
use pod_placement_core::edit::{Change, RuleAt};
use pod_placement_core::kubernetes::{Mismatch, NodeTerm, Toleration};
use pod_placement_core::message::Quoted;
use pod_placement_core::{Decision, Settings, Severity};

use super::advice;
use super::stranded::Stranded;
use crate::report::model::Note;
use crate::report::outlook::{Cohort, Drift, Successor};
use crate::report::survey::Survey;
use crate::report::workload::{Replica, Workload};

/// The code of the audit's finding for a pod that is not spread.
const NOT_SPREAD: &str = "not-spread";

#[derive(Default)]
pub struct Prospects<'a> {
    /// The topology keys that replacements would be kept apart on.
    pub spread_keys: BTreeSet<String>,
    /// By the name of the replica that would be replaced.
    pub node_limits: BTreeMap<&'a str, Rc<NodeLimits>>,
    pub advice: Option<Note>,
    pub refusal: Option<String>,
    /// Whether new pods would break a limit too, and be let through.
    pub template_is_outside: bool,
    pub stranded: Option<Stranded>,
    pub outside: Affected<'a>,
    pub missing: Affected<'a>,
    pub stale: Affected<'a>,
}

pub struct NodeLimits {
    pub required: Option<Vec<NodeTerm>>,
    pub tolerations: Vec<Toleration>,
}

#[derive(Default)]
pub struct Affected<'a> {
    pub replicas: Vec<&'a Replica<'a>>,
    pub reasons: BTreeSet<String>,
}

impl<'a> Affected<'a> {
    fn add(&mut self, replicas: &[&'a Replica<'a>], reasons: impl IntoIterator<Item = String>) {
        let mut reasons = reasons.into_iter().peekable();
        if reasons.peek().is_some() {
            self.replicas.extend(replicas);
            self.reasons.extend(reasons);
        }
    }
}

impl<'a> Prospects<'a> {
    /// None without settings.
    pub fn of(workload: &Workload<'a>, survey: &Survey<'_>) -> Result<Option<Self>> {
        let Some(settings) = survey.material.settings.as_ref().filter(|_| workload.is_service()) else {
            return Ok(None);
        };
        let mut prospects = Self::default();
        for cohort in Cohort::all(workload, Some(settings))? {
            cohort.with_successor(settings, survey, |successor| {
                let advice = || advice::check(successor.pod, workload.replicas.len(), settings, survey);
                prospects.advice = prospects.advice.take().or_else(advice);
                prospects.note_limits(&cohort, &successor, settings, survey);
                if workload.is_bare_pod() {
                    Ok(())
                } else {
                    prospects.note_successor(&cohort, &successor, workload, survey)
                }
            })?;
        }
        Ok(Some(prospects))
    }

    pub fn is_blocked(&self) -> bool {
        self.refusal.is_some() || self.stranded.is_some()
    }

    fn note_limits(
        &mut self,
        cohort: &Cohort<'a>,
        successor: &Successor<'_>,
        settings: &Settings,
        survey: &Survey<'_>,
    ) {
        self.template_is_outside |= successor.decision.findings.iter().any(|it| it.severity == Severity::Violation);
        let audit = cohort.audit(settings, survey).unwrap_or_default();
        // Missing spread has a code of its own, and a refusal is told once.
        let is_told = |it: &&pod_placement_core::Finding| {
            it.code == NOT_SPREAD || refusals(successor.decision).any(|refusal| refusal.code == it.code)
        };
        let broken: Vec<_> =
            audit.findings.iter().filter(|it| it.severity > Severity::Warning && !is_told(it)).collect();
        let unspread = audit.findings.iter().filter(|it| it.code == NOT_SPREAD);
        self.missing
            .add(&cohort.replicas, unspread.filter_map(|it| Some(format!("spread for {}", it.setting.as_ref()?))));
        for &replica in &cohort.replicas {
            let off_limits = off_limits(replica, successor, survey);
            self.outside.add(&[replica], broken.iter().map(|it| it.headline()).chain(off_limits));
        }
    }

    fn note_successor(
        &mut self,
        cohort: &Cohort<'a>,
        successor: &Successor<'_>,
        workload: &Workload<'_>,
        survey: &Survey<'_>,
    ) -> Result<()> {
        let spreading = successor.pod.separating_rules().filter(|rule| rule.selects_self);
        self.spread_keys.extend(spreading.map(|rule| rule.topology_key.clone()));
        if let Some(refusal) = refusals(successor.decision).next() {
            self.refusal = Some(refusal.headline());
            return Ok(());
        }
        let (required, tolerations) = (successor.pod.nodes.required.clone(), successor.pod.tolerations.clone());
        let limits = Rc::new(NodeLimits { required, tolerations });
        self.node_limits.extend(cohort.replicas.iter().map(|it| (&*it.manifest.id.name, Rc::clone(&limits))));

        let running = cohort.replicas[0].pod()?;
        let (missing, stale) = (successor.missing(&running), successor.stale(&running));
        // One replica has nothing to be kept apart from.
        let matters =
            |it: &&Drift| workload.replicas.len() > 1 || !matches!(it.at, RuleAt::Spread(_) | RuleAt::AntiAffinity(..));
        let words = |drift: &Drift| format!("{} from {}", Quoted(&drift.rule), drift.setting);
        self.missing.add(&cohort.replicas, missing.iter().filter(matters).map(words));
        self.stale.add(&cohort.replicas, stale.iter().filter(matters).map(words));

        self.stranded =
            self.stranded.take().or_else(|| Stranded::among(&cohort.replicas, successor.pod, &missing, survey));
        Ok(())
    }
}

fn refusals(decision: &Decision) -> impl Iterator<Item = &pod_placement_core::Finding> {
    decision.findings.iter().filter(|finding| finding.severity == Severity::Refusal)
}

/// Why the policy would keep a new pod off this one's node, if it would.
fn off_limits(replica: &Replica<'_>, successor: &Successor<'_>, survey: &Survey<'_>) -> Option<String> {
    let mismatch = successor.pod.nodes.mismatch(survey.site.node_of(&replica.resident.pod)?)?;
    let edit = successor.decision.edits.iter().find(|edit| {
        matches!(&edit.change, Change::RequireNodes { requirement, .. } if mismatch == Mismatch::Requirement(requirement))
    })?;
    Some(format!("the node does not meet {} from {}", Quoted(mismatch), edit.setting))
}
