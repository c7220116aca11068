//! Runs the capacity check, for each way that a workload can gain replicas.

use super::context::Context;
use super::kinds::{self, Replicas};
use super::surroundings::{self, Residents};
use super::template::enforced;
use crate::capacity::{self, NOT_CHECKED, Occasion, Problem, Rollout, advice};
use crate::cluster::Age;
use crate::kubernetes::{Kind, Object};
use crate::rules::{self, Placed};
use crate::settings::Subject;
use crate::{Decision, Error, Finding};

/// Of a workload's kinds of replica. Each is a pass over the nodes.
pub const MOST_KINDS: usize = 8;

/// What the workload is being compared with.
#[derive(Clone, Copy)]
pub enum Since<'a> {
    Creation,
    NewTemplate(&'a Object<'a>),
    NewCount(&'a Object<'a>),
    Scale,
}

/// A request that leaves the template alone is never refused for want of data.
pub fn or_warn(result: Result<Decision, Error>) -> Decision {
    result.unwrap_or_else(|error| Decision { findings: vec![not_checked(&error)], ..Decision::default() })
}

pub fn unless_unreadable(error: Error) -> Result<Vec<Finding>, Error> {
    if matches!(error, Error::Cluster { .. }) { Ok(vec![not_checked(&error)]) } else { Err(error) }
}

fn not_checked(error: &Error) -> Finding {
    Finding::warning(NOT_CHECKED, String::new(), format!("capacity was not checked: {error}")).under("capacity")
}

pub fn resized(old: &Object<'_>, new: &Object<'_>, context: &Context<'_>) -> Result<Decision, Error> {
    match new.replicas()? {
        Some(count) if Some(count) != old.replicas()? && may_be_on(context) => {
            check_alone(new, count, Since::NewCount(old), context)
        }
        _ => Ok(Decision::default()),
    }
}

/// The `scale` subresource does not carry the template.
pub fn scaled(kind: Kind<'static>, name: &str, from: u32, to: u32, context: &Context<'_>) -> Result<Decision, Error> {
    if to == 0 || to == from || !may_be_on(context) {
        return Ok(Decision::default());
    }
    let stored = context.cluster.object(kind, context.namespace(), name, Age::FewSeconds);
    check_alone(&stored.map_err(|cause| cause.for_object(kind.name(), name))?, to, Since::Scale, context)
}

fn may_be_on(context: &Context<'_>) -> bool {
    !context.request.user.is_audit() && context.settings.may_check_capacity(Subject::in_namespace(context.namespace()))
}

/// Without judging the template.
fn check_alone(object: &Object<'_>, count: u32, since: Since<'_>, context: &Context<'_>) -> Result<Decision, Error> {
    let mut decision = Decision::default();
    if super::exemption(object, context)?.is_some()
        || (matches!(object.kind, Kind::Other(_)) && !object.has_pod_template())
    {
        return Ok(decision);
    }
    let first = object.pod(context.namespace())?;
    if !capacity::can_predict(&first) || !context.settings.may_check_capacity(Subject::of(&first)) {
        return Ok(decision);
    }
    for kind in kinds::of(object, count, context)?.iter().take(MOST_KINDS) {
        let placed = rules::place(kind.pod.clone(), &kind.settings, context.circumstances(None));
        let mut findings = enforced(check(&placed, kind, count, since, context)?, &kind.settings, context).findings;
        findings.retain(|new| new.shortage.is_some() || decision.findings.iter().all(|it| it.message != new.message));
        decision.findings.append(&mut findings);
    }
    Ok(decision)
}

/// For one kind of the workload's `count` replicas.
pub fn check(
    placed: &Placed<'_>,
    kind: &Replicas<'_>,
    count: u32,
    since: Since<'_>,
    context: &Context<'_>,
) -> Result<Vec<Finding>, Error> {
    let (pod, object) = (&placed.pod, placed.pod.object);
    // A Job's pods may take turns, so it is enough that one fits.
    let is_job = matches!(object.kind, Kind::Job | Kind::CronJob);
    // A queue such as Kueue gives a suspended Job its node selector and tolerations as it starts it.
    let has_pods = if is_job { !object.is_suspended() } else { pod.replicas.is_some() && count > 0 };
    let applies = has_pods && capacity::can_predict(pod) && !context.request.user.is_audit();
    let Some(mode) = kind.settings.capacity.filter(|_| applies) else { return Ok(Vec::new()) };

    let nodes = context.cluster.nodes().map_err(|cause| cause.for_list("Node"))?;
    let (replicas, of_all) = if is_job { (1, 1) } else { (kind.count.into(), count.into()) };
    let allowance = capacity::allowance(kind.count.into(), count.into());
    let Some(pools) = surroundings::pools(&kind.settings, nodes, context.cluster, allowance)? else {
        return Ok(vec![capacity::too_large(nodes.len(), mode)]);
    };
    let (residents, pinned) = match is_job {
        true => Default::default(),
        false => {
            let residents = Residents::read(object, kind, since, context);
            let pinned = surroundings::pinned(object, kind, &residents, context);
            (residents, pinned)
        }
    };
    let problem = Problem {
        pod,
        edits: &placed.edits,
        replicas,
        of_all,
        nodes,
        pools: &pools,
        neighbours: residents.neighbours(),
        pinned: &pinned,
    };

    let old = match since {
        Since::NewTemplate(old) | Since::NewCount(old) => Some(as_it_was(old, kind.ordinal, context)?),
        Since::Creation | Since::Scale => None,
    };
    let occasion = match (&old, since) {
        (Some((old, count)), _) => Occasion::Updated(&old.pod, if is_job { 1 } else { (*count).into() }),
        (None, Since::Scale) => Occasion::Scaled,
        (None, _) => Occasion::Created,
    };
    let replaces = old.as_ref().filter(|_| matches!(since, Since::NewTemplate(_))).map(|(old, _)| &old.pod);
    let strategy = object.rolling_update()?.filter(|_| replicas == of_all);
    let rollout = strategy.map(|strategy| Rollout { strategy, replaces, sees_old_pods: residents.has_own });

    let advice = (!is_job && problem.is_affordable()).then(|| advice::check(pod, &kind.settings, nodes)).flatten();
    Ok(capacity::check(&problem, occasion, rollout.as_ref(), mode).into_iter().chain(advice).collect())
}

/// The stored workload's replicas of the kind that has this ordinal, and their number.
fn as_it_was<'a>(old: &'a Object<'a>, ordinal: u32, context: &'a Context<'_>) -> Result<(Placed<'a>, u32), Error> {
    let mut kinds = kinds::of(old, old.replicas()?.unwrap_or(1), context)?;
    let index = kinds.iter().position(|kind| kind.ordinal == ordinal);
    let kind = kinds.swap_remove(index.unwrap_or(0));
    Ok((rules::place(kind.pod, &kind.settings, context.circumstances(None)), index.map_or(0, |_| kind.count)))
}
