//! Gathers what the capacity check needs, for each way that a workload can gain replicas.

use super::context::{Context, Failure};
use crate::admission::{Object, Response};
use crate::capacity::{self, Change, Workload};
use crate::cluster;
use crate::findings::Findings;
use crate::json::{Json, utf8};
use crate::kubernetes::{Kind, Pod};
use crate::placement::{self, Edits, Occasion};
use crate::settings::{Effective, OnViolation};

/// What the workload is being compared with.
#[derive(Clone, Copy)]
pub enum Since<'a> {
    Creation,
    Update(Object<'a>),
    ScaleTo(u32),
}

impl<'a> From<Option<Object<'a>>> for Since<'a> {
    fn from(old: Option<Object<'a>>) -> Self {
        old.map_or(Self::Creation, Self::Update)
    }
}

/// A request that leaves the template alone is never refused for want of data.
pub fn or_warn(result: Result<Response<'_>, Failure>) -> Response<'_> {
    result.unwrap_or_else(|failure| {
        let mut findings = Findings::default();
        not_checked(&failure, &mut findings);
        Response::verdict(&findings, OnViolation::Warn)
    })
}

pub fn not_checked(failure: &Failure, findings: &mut Findings) {
    findings.warning(format_args!("capacity was not checked: {failure}"));
}

/// An update with the same template.
pub fn resized<'a>(object: Object<'a>, old: Object<'a>, context: &'a Context<'a>) -> Result<Response<'a>, Failure> {
    if object.replicas()? == old.replicas()? || !context.may_check_capacity(None)? {
        return Ok(Response::pass());
    }
    check_alone(object, Since::Update(old), context)
}

/// A write to the `scale` subresource, which does not carry the template.
pub fn scaled<'a>(context: &'a Context<'a>) -> Result<Response<'a>, Failure> {
    let request = context.request;
    let Some((group, kind)) = request.parent_kind()? else { return Ok(Response::pass()) };
    // A Scale leaves out a count of zero.
    let wanted = request.object()?.replicas()?.unwrap_or(0);
    let before = request.old_object()?.map(Object::replicas).transpose()?.flatten();
    if wanted == 0 || before == Some(wanted) || !context.may_check_capacity(None)? {
        return Ok(Response::pass());
    }

    let name = request.name()?;
    let unreadable = Failure::reading(kind, &name);
    let bytes = context.cluster.get(group, kind, Some(&request.namespace), &name).map_err(&unreadable)?;
    let json = utf8(&bytes).and_then(|text| Json::read(text, Object::SHAPE)).map_err(&unreadable)?;
    let parent = Object::new(Kind::new(group, kind), &request.namespace, &json);
    if super::is_left_alone(parent, context)? {
        return Ok(Response::pass());
    }
    check_alone(parent, Since::ScaleTo(wanted), context)
}

/// Checks capacity without judging the template.
fn check_alone(object: Object<'_>, since: Since<'_>, context: &Context<'_>) -> Result<Response<'static>, Failure> {
    let pod = object.pod()?;
    if context.request.is_audit() || !capacity::can_predict(&pod) || !context.may_check_capacity(Some(&pod))? {
        return Ok(Response::pass());
    }
    let rules = context.rules_for(&pod)?;
    let mut findings = Findings::default();
    check(object, &pod, &edits_for(&pod, &rules), since, &rules, context, &mut findings)?;
    Ok(Response::verdict(&findings, rules.on_violation))
}

pub fn check(
    object: Object<'_>,
    pod: &Pod<'_>,
    edits: &Edits,
    since: Since<'_>,
    rules: &Effective<'_>,
    context: &Context<'_>,
    findings: &mut Findings,
) -> Result<(), Failure> {
    let wanted = if let Since::ScaleTo(replicas) = since { Some(replicas) } else { pod.replicas };
    let (Some(mode), Some(replicas @ 1..), true) = (rules.capacity, wanted, capacity::can_predict(pod)) else {
        return Ok(());
    };
    // The first replica stands for all, which it cannot if an override picks some out by index.
    if pod.source == Kind::StatefulSet && context.tells_replicas_apart()? {
        return Ok(());
    }
    let unreadable = |fault| Failure::Cluster { what: "Nodes".to_owned(), fault };
    let list = context.cluster.nodes().map_err(unreadable)?;
    let nodes = cluster::read_nodes(&list).map_err(unreadable)?;

    // Reading the edited object again gives exactly the pod that the scheduler will see.
    let json = object.edited(edits)?;
    let workload = Workload { pod: &object.with(&json).pod()?, replicas, rolling_update: object.rolling_update()? };
    let (old_json, old_pod);
    let change = match since {
        Since::Creation => Change::Created,
        Since::ScaleTo(_) => Change::Scaled,
        Since::Update(old) => {
            let written = old.pod()?;
            old_json = old.edited(&edits_for(&written, &context.rules_for(&written)?))?;
            old_pod = old.with(&old_json).pod()?;
            Change::Updated(&old_pod)
        }
    };
    capacity::check(&workload, &change, &nodes, mode, findings);
    Ok(())
}

fn edits_for(pod: &Pod<'_>, rules: &Effective<'_>) -> Edits {
    placement::place(pod, rules, Occasion::default(), &mut Findings::default())
}
