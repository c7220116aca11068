//! Runs one workload, and the pod that it would create, through the policy.

use anyhow::{Context, Result, ensure};
use json_patch::Patch;
use pod_placement_core::Finding;
use pod_placement_core::kubernetes::Kind;
use serde::Serialize;
use serde_json::{Value, json};

use crate::input::{Manifest, Origin};
use crate::request::{self, kind_of, template_of, text};
use crate::{Judge, Question, diff};

/// No exemption is likely to name this user.
const AUTHOR: &str = "pod-placement:preview";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    #[serde(flatten)]
    pub origin: Origin,
    pub overrides: Vec<String>,
    pub warnings: Vec<String>,
    pub refusal: Option<String>,
    /// All of them, where `warnings` and `refusal` stop at ten.
    pub findings: Vec<Finding>,
    /// Whether a pod that dies would not be replaced.
    pub pods_refused: bool,
    /// Against the pod, or against a DaemonSet.
    pub patch: Patch,
    pub diff: Vec<String>,
}

pub fn outcome(judge: &dyn Judge, manifest: &Manifest) -> Result<Outcome> {
    describe(judge, &manifest.value()?, &manifest.id.namespace, &manifest.origin)
        .with_context(|| manifest.origin.clone())
}

fn describe(judge: &dyn Judge, object: &Value, namespace: &str, origin: &Origin) -> Result<Outcome> {
    let (kind, metadata) = (kind_of(object), &object["metadata"]);
    check_shape(object)?;
    // A stored Pod has the scheduler's nodeName, which only an audit believes.
    let stored = metadata["uid"].is_string();
    let user = Some(AUTHOR).filter(|_| !(stored && kind == Kind::Pod));
    let ask =
        |object: &Value, old: Option<&Value>, ordinal| judge.judge(&Question { object, old, namespace, user, ordinal });

    let old = stored.then(|| before_a_restart(object));
    let workload = (kind != Kind::Pod).then(|| ask(object, old.as_ref(), None)).transpose()?;
    // The object that the policy would edit. A DaemonSet's pods pass untouched.
    let mut edited = if kind == Kind::DaemonSet { object.clone() } else { request::first_pod(object)? };
    let pod = (kind != Kind::DaemonSet).then(|| ask(&edited, None, (kind != Kind::Pod).then_some(0))).transpose()?;

    let pods_refused = pod.as_ref().is_some_and(|pod| pod.refusal.is_some());
    let verdict = match (workload, pod) {
        (Some(mut workload), Some(pod)) if workload.decision.exemption.is_none() => {
            (workload.refusal, workload.patch) = (workload.refusal.or(pod.refusal), pod.patch);
            workload
        }
        (workload, pod) => pod.or(workload).unwrap_or_default(),
    };
    let before = diff::placement_of(&template_of(&edited)["spec"]);
    json_patch::patch(&mut edited, &verdict.patch)?;
    Ok(Outcome {
        kind: text(&object["kind"]).to_owned(),
        namespace: namespace.to_owned(),
        name: metadata["name"].as_str().unwrap_or(text(&metadata["generateName"])).to_owned(),
        origin: origin.clone(),
        overrides: verdict.decision.overrides,
        diff: diff::placement(&before, &template_of(&edited)["spec"])?,
        warnings: verdict.warnings,
        refusal: verdict.refusal,
        findings: verdict.decision.findings,
        pods_refused,
        patch: verdict.patch,
    })
}

/// A workload that is already in the cluster next meets the policy when its template changes.
fn before_a_restart(object: &Value) -> Value {
    let mut old = object.clone();
    let template = kind_of(object).template_path().iter().fold(&mut old, |value, key| &mut value[key]);
    template["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"] = json!("before");
    old
}

/// The parts that the preview writes to. In an exempt namespace the policy would not vouch for them.
fn check_shape(object: &Value) -> Result<()> {
    let template = template_of(object);
    let metadata = &template["metadata"];
    for (field, value) in [
        ("spec", &template["spec"]),
        ("metadata", metadata),
        ("metadata.labels", &metadata["labels"]),
        ("metadata.annotations", &metadata["annotations"]),
    ] {
        let path = || [kind_of(object).template_path(), &[field]].concat().join(".");
        ensure!(value.is_object() || (value.is_null() && field != "spec"), "{}: expected a map", path());
    }
    Ok(())
}
