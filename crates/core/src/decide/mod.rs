//! One request from start to end. It reads like the table in docs/requests.md.

mod binding;
mod capacity;
mod context;
mod kinds;
mod position;
mod surroundings;
mod template;

use crate::kubernetes::names::MIRROR;
use crate::kubernetes::{Kind, Object};
use crate::rules::{pod_update, reapply};
use crate::{Action, Cluster, Decision, Error, Exemption, Request, Settings};
use context::Context;

const DAEMON_SET_CONTROLLERS: [&str; 2] =
    ["system:serviceaccount:kube-system:daemon-set-controller", "system:kube-controller-manager"];

/// Reads the cluster only where the answer depends on it.
pub fn decide(request: &Request<'_>, settings: &Settings, cluster: &dyn Cluster) -> Result<Decision, Error> {
    if let Some(exemption) = settings.exempt.for_namespace(request.namespace) {
        return Ok(Decision::exempt(exemption));
    }
    let context = Context::new(request, settings, cluster);
    match request.action {
        Action::Bind { pod, node, annotations } => Ok(binding::decide(pod, node, annotations, &context)),
        Action::Scale { kind, name, from, to } => {
            Ok(capacity::or_warn(capacity::scaled(kind, name, from, to, &context)))
        }
        Action::Resize { old, new } => Ok(capacity::or_warn(capacity::resized(old, new, &context))),
        Action::Update { old, new } if new.kind == Kind::Pod => update_pod(old, new, &context),
        Action::Update { old, new } => judge(new, Some(old), None, &context),
        Action::Reapply { old, new } => reapply_daemon_set(old, new, &context),
        Action::Create(object) => judge(object, None, None, &context),
        Action::CreateReplica { pod, ordinal } => judge(pod, None, Some(ordinal), &context),
    }
}

/// A new Pod, or a new or changed template.
fn judge(
    object: &Object<'_>,
    old: Option<&Object<'_>>,
    position: Option<u32>,
    context: &Context<'_>,
) -> Result<Decision, Error> {
    let is_custom = matches!(object.kind, Kind::Other(_));
    if is_custom && !object.has_pod_template() {
        return Ok(Decision::default());
    }
    if let Some(exemption) = exemption(object, context)? {
        return Ok(Decision::exempt(exemption));
    }
    let decision = match object.kind {
        Kind::Pod => template::judge_pod(object, position, context),
        _ => template::judge_workload(object, old, context),
    };
    match decision {
        // What looked like a pod template is something else. Any pods that come of it are judged.
        Err(Error::Object(_)) if is_custom => Ok(Decision::default()),
        decision => decision,
    }
}

fn update_pod(old: &Object<'_>, new: &Object<'_>, context: &Context<'_>) -> Result<Decision, Error> {
    if new.has_same_placement(old) {
        return Ok(Decision::default());
    }
    let exemption = exemption(new, context)?;
    let (old, mut new) = (old.pod(context.namespace())?, new.pod(context.namespace())?);
    let written = new.clone();
    let edits = reapply::restore(&old, &mut new);
    if edits.is_empty() && (exemption.is_some() || !pod_update::adds_anything(&old, &new)) {
        return Ok(Decision { exemption, ..Decision::default() });
    }
    position::most_lenient(&new, context, |settings| {
        let (pod, edits) = if settings.mutate { (&new, edits.clone()) } else { (&written, Vec::new()) };
        let findings = if exemption.is_some() { Vec::new() } else { pod_update::check(&old, pod, settings) };
        Ok(Decision { edits, ..template::enforced(findings, settings, context) })
    })
}

/// A manifest that applied once applies again, even if today's settings would refuse it.
fn reapply_daemon_set(old: &Object<'_>, new: &Object<'_>, context: &Context<'_>) -> Result<Decision, Error> {
    let decision = judge(new, Some(old), None, context)?;
    if !decision.is_refusal() {
        return Ok(decision);
    }
    let (old, new) = (old.pod(context.namespace())?, new.pod(context.namespace())?);
    let may_edit = context.effective(&new, 0)?.mutate;
    let restoring = reapply::restore_template(&old, new).filter(|_| may_edit);
    Ok(restoring.map_or(decision, |edits| Decision { edits, ..Decision::default() }))
}

/// An owner reference or annotation is believed only from the user who would really write it.
fn exemption(object: &Object<'_>, context: &Context<'_>) -> Result<Option<Exemption>, Error> {
    if matches!(object.kind, Kind::ReplicaSet | Kind::Job) {
        return Ok(object.controller()?.map(|_| Exemption::Owned));
    }
    let user = &context.request.user;
    let by_settings = object.kind.is_mutated().then(|| context.settings.exempt.for_user(user)).flatten();
    if by_settings.is_some() || object.kind != Kind::Pod {
        return Ok(by_settings);
    }
    let from_controller = user.is_audit() || DAEMON_SET_CONTROLLERS.contains(&&*user.name);
    if from_controller && object.controller()?.is_some_and(|owner| &*owner.kind == "DaemonSet") {
        return Ok(Some(Exemption::DaemonSetPod));
    }
    let from_node = user.is_audit() || user.groups.iter().any(|group| &**group == "system:nodes");
    Ok((from_node && object.annotations()?.has(MIRROR)).then_some(Exemption::MirrorPod))
}
