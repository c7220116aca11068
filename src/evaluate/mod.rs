//! One request from start to end.

mod context;
mod replicas;

pub use context::UNREADABLE_OBJECT;

use kubewarden_policy_sdk::settings::SettingsValidationResponse;

use crate::admission::{self, Object, Operation, Request, Response};
use crate::cluster::{Cluster, Host};
use crate::findings::{Findings, LONGEST_VIOLATION};
use crate::json::{Fault, Field, Json};
use crate::kubernetes::Kind;
use crate::message::one_line;
use crate::placement::{self, Occasion, PodUpdate};
use crate::settings::{self, Settings};
use context::{Context, Failure};

const LARGEST_SETTINGS_MIB: usize = 2;
const DAEMON_SET_CONTROLLERS: [&str; 2] =
    ["system:serviceaccount:kube-system:daemon-set-controller", "system:kube-controller-manager"];

/// Answers Kubewarden's `validate_settings` call.
pub fn validate_settings(payload: &[u8]) -> Vec<u8> {
    let check = || {
        let json = Json::read(admission::within_limit(payload, LARGEST_SETTINGS_MIB)?, settings::SHAPE)?;
        Settings::read(Field::root(&json))?.check()
    };
    let message = check().err().map(|fault| one_line(&fault.to_string(), LONGEST_VIOLATION));
    serde_json::to_vec(&SettingsValidationResponse { valid: message.is_none(), message })
        .expect("text can always be written to memory")
}

/// Answers Kubewarden's `validate` call. Input that cannot be read gets a refusal that says why.
pub fn validate(payload: &[u8], host: &dyn Host) -> Vec<u8> {
    let refusal = |failure: Failure| Response::failure(&failure.to_string()).to_bytes(0);
    let json = match admission::read_payload(payload) {
        Ok(json) => json,
        Err(fault) => return refusal(fault.into()),
    };
    let response = answer(Field::root(&json), payload.len(), host).unwrap_or_else(refusal);
    // Kubewarden discards the instance after each request, so freeing the tree would be wasted work.
    if cfg!(target_arch = "wasm32") {
        std::mem::forget(json);
    }
    response
}

fn answer(payload: Field<'_>, payload_size: usize, host: &dyn Host) -> Result<Vec<u8>, Failure> {
    let request = Request::read(payload.get("request")?)?;
    let settings = Settings::read(payload.get("settings")?).map_err(Failure::Settings)?;
    let context = Context::new(&request, &settings, Cluster(host));
    Ok(evaluate(&context)?.to_bytes(payload_size))
}

fn evaluate<'a>(context: &'a Context<'a>) -> Result<Response<'a>, Failure> {
    let request = context.request;
    if request.operation == Operation::Other || context.settings.exempt.covers_namespace(&request.namespace) {
        return Ok(Response::pass());
    }
    match &*request.subresource {
        "" => {}
        "scale" => return Ok(replicas::or_warn(replicas::scaled(context))),
        _ => return Ok(Response::pass()),
    }

    let object = request.object()?;
    match object.kind {
        Kind::Other(_) if !object.has_pod_template() => Ok(Response::pass()),
        Kind::Other(_) => match evaluate_object(object, context) {
            // What looked like a pod template is something else. Any pods that come of it are judged.
            Err(Failure::Unreadable(_)) => Ok(Response::pass()),
            response => response,
        },
        _ => evaluate_object(object, context),
    }
}

fn evaluate_object<'a>(object: Object<'a>, context: &'a Context<'a>) -> Result<Response<'a>, Failure> {
    match (object.kind, context.request.old_object()?) {
        (Kind::Pod, Some(old)) if object.has_same_placement(old)? => Ok(Response::pass()),
        _ if is_left_alone(object, context)? => Ok(Response::pass()),
        (Kind::Pod, Some(old)) => judge_pod_update(object, old, context),
        (_, Some(old)) if object.has_same_template(old)? => {
            Ok(replicas::or_warn(replicas::resized(object, old, context)))
        }
        (_, old) => judge(object, old, context),
    }
}

/// An owner reference or annotation is believed only from the user who would really write it.
fn is_left_alone(object: Object<'_>, context: &Context<'_>) -> Result<bool, Fault> {
    let (request, exempt) = (context.request, &context.settings.exempt);
    if matches!(object.kind, Kind::ReplicaSet | Kind::Job) {
        // Its owner was judged, and its pods will be.
        return Ok(object.controller_kind()?.is_some());
    }
    if !object.kind.is_mutated() {
        return Ok(false);
    }
    let groups = request.groups()?;
    let in_group = |name: &str| groups.iter().any(|group| &**group == name);
    if !request.is_audit()
        && (exempt.covers_user(&request.username) || exempt.groups().iter().any(|name| in_group(name)))
    {
        return Ok(true);
    }
    let from_daemon_set_controller = request.is_audit() || DAEMON_SET_CONTROLLERS.contains(&&*request.username);
    let from_node = request.is_audit() || in_group("system:nodes");
    Ok(object.kind == Kind::Pod
        && ((from_daemon_set_controller && object.controller_kind()?.as_deref() == Some("DaemonSet"))
            || (from_node && object.claims_to_be_mirror()?)))
}

/// A new Pod, or a new or changed template.
fn judge<'a>(object: Object<'a>, old: Option<Object<'a>>, context: &'a Context<'a>) -> Result<Response<'a>, Failure> {
    let pod = object.pod()?;
    let rules = context.rules_for(&pod)?;
    let running = old.filter(|old| old.kind == Kind::DaemonSet).map(Object::pod).transpose()?;
    let occasion = Occasion { audit: context.request.is_audit(), running_on: running.as_ref().map(|pod| &pod.nodes) };

    let mut findings = Findings::default();
    let edits = placement::place(&pod, &rules, occasion, &mut findings);
    if !occasion.audit {
        match replicas::check(object, &pod, &edits, replicas::Since::from(old), &rules, context, &mut findings) {
            Err(failure @ Failure::Cluster { .. }) => replicas::not_checked(&failure, &mut findings),
            checked => checked?,
        }
    }
    let mutated = (object.kind.is_mutated() && !edits.is_empty()).then(|| object.edited(&edits)).transpose()?;
    Ok(Response::verdict(&findings, rules.on_violation).with_object(mutated).with_overrides(&rules.overrides))
}

fn judge_pod_update<'a>(
    object: Object<'a>,
    old: Object<'a>,
    context: &'a Context<'a>,
) -> Result<Response<'a>, Failure> {
    let (old, new) = (old.pod()?, object.pod()?);
    let Some(update) = PodUpdate::between(&old, &new) else { return Ok(Response::pass()) };
    let rules = context.rules_for(&new)?;
    let mut findings = Findings::default();
    update.check(&rules, &mut findings);
    Ok(Response::verdict(&findings, rules.on_violation).with_overrides(&rules.overrides))
}
