//! Judges a new Pod, or a workload's template as each kind of its pods will be judged.

use std::collections::BTreeSet;

use super::capacity::{self, Since};
use super::context::Context;
use super::{kinds, position};
use crate::kubernetes::{Kind, Object};
use crate::rules;
use crate::settings::{EffectiveSettings, OnViolation};
use crate::{Decision, Error, Finding, ReplicaKind, Severity};

pub fn judge_pod(object: &Object<'_>, known_position: Option<u32>, context: &Context<'_>) -> Result<Decision, Error> {
    let pod = object.pod(context.namespace())?;
    let judge = |pod, settings: &EffectiveSettings<'_>| {
        let placed = rules::place(pod, settings, context.circumstances(None));
        Decision { edits: placed.edits, ..enforced(placed.findings, settings, context) }
    };
    let mut settings = context.effective(&pod, known_position.or(pod.ordinal()).unwrap_or(0))?;
    if !settings.floors.is_empty() && known_position.is_none() && position::is_open(&pod) {
        if !settings.mutate || context.request.user.is_audit() {
            return position::most_lenient(&pod, context, |settings| Ok(judge(pod.clone(), settings)));
        }
        settings = context.effective(&pod, position::of(&pod, context)?)?;
    }
    Ok(judge(pod, &settings))
}

pub fn judge_workload(object: &Object<'_>, old: Option<&Object<'_>>, context: &Context<'_>) -> Result<Decision, Error> {
    let running = old.filter(|old| old.kind == Kind::DaemonSet).map(|old| old.pod(context.namespace())).transpose()?;
    let count = object.replicas()?.or(object.indexed_completions()).unwrap_or(1);
    let since = old.map_or(Since::Creation, Since::NewTemplate);

    let (mut decision, mut said) = (Decision::default(), BTreeSet::new());
    for (index, kind) in kinds::of(object, count, context)?.iter().enumerate() {
        let mut placed = rules::place(kind.pod.clone(), &kind.settings, context.circumstances(running.as_ref()));
        if index < capacity::MOST_KINDS {
            let checked = capacity::check(&placed, kind, count, since, context).or_else(capacity::unless_unreadable)?;
            placed.findings.extend(checked);
        }
        let Decision { findings, overrides, .. } = enforced(placed.findings, &kind.settings, context);
        for finding in findings {
            if said.insert((finding.severity, finding.to_string())) || finding.shortage.is_some() {
                decision.findings.push(finding);
            }
        }
        let new_overrides: Vec<_> =
            overrides.iter().filter(|name| index == 0 || !decision.overrides.contains(name)).cloned().collect();
        decision.overrides.extend(new_overrides);
        if object.kind.is_mutated() {
            decision.edits.clone_from(&placed.edits);
        }
        decision.replicas.push(ReplicaKind {
            ordinal: kind.ordinal,
            count: kind.count,
            overrides,
            edits: placed.edits,
        });
    }
    Ok(decision)
}

/// Turns violations into refusals, unless `onViolation` says to warn. An audit records only refusals, and
/// stops nothing, so there a validating instance always refuses.
pub fn enforced(mut findings: Vec<Finding>, settings: &EffectiveSettings<'_>, context: &Context<'_>) -> Decision {
    if settings.on_violation == OnViolation::Deny || (context.request.user.is_audit() && !settings.mutate) {
        let violations = findings.iter_mut().filter(|finding| finding.severity == Severity::Violation);
        violations.for_each(|finding| finding.severity = Severity::Refusal);
    }
    Decision {
        findings,
        overrides: settings.overrides.iter().map(|&name| name.to_owned()).collect(),
        ..Decision::default()
    }
}
