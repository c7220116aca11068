//! Runs one workload, and the pod that it would create, through the policy.

use anyhow::{Context, Result, bail, ensure};
use json_patch::Patch;
use pod_placement::{Kind, OVERRIDES_ANNOTATION, UNREADABLE_OBJECT};
use serde::Serialize;
use serde_json::{Value, json};

use crate::input::{Document, Origin};
use crate::request::{self, kind_of, template_of, text};
use crate::{Answer, Policy, SharedHost, diff};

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
    /// Whether a pod that dies would not be replaced.
    pub pods_refused: bool,
    /// Against the pod, or against a DaemonSet.
    pub patch: Patch,
    pub diff: Vec<String>,
}

pub struct Run<'a> {
    pub policy: &'a dyn Policy,
    pub settings: Value,
    pub host: SharedHost,
}

impl Run<'_> {
    pub fn outcome(&self, document: &Document, namespace: &str) -> Result<Outcome> {
        let (object, origin) = (&document.value(), &document.origin);
        let (kind, metadata) = (kind_of(object), &object["metadata"]);
        check_shape(object).with_context(|| origin.clone())?;
        let admit = |request: &Value| {
            let answer = self.policy.admit(request, &self.settings, &self.host)?;
            if let Some(fault) = answer.refusal.as_deref().and_then(|message| message.strip_prefix(UNREADABLE_OBJECT)) {
                bail!("{origin}: {fault}");
            }
            Ok(answer)
        };

        // A stored Pod has the scheduler's nodeName, which only an audit believes.
        let stored = metadata["uid"].is_string();
        let user = Some(AUTHOR).filter(|_| !(stored && kind == Kind::Pod));
        let for_workload = || {
            let create = request::create(object.clone(), namespace, user);
            if stored { request::update(create, before_a_restart(object)) } else { create }
        };
        let for_pod = || request::create(request::first_pod(object), namespace, user);

        // The request whose object the policy would edit. A DaemonSet's pods pass untouched.
        let mut request = if kind == Kind::DaemonSet { for_workload() } else { for_pod() };
        let unedited = if kind.is_mutated() { Answer::default() } else { admit(&for_workload())? };
        let edited = admit(&request)?;
        let pods_refused = kind != Kind::DaemonSet && edited.refusal.is_some();
        let answer = match unedited == Answer::default() {
            true => edited,
            false => Answer { refusal: unedited.refusal.or(edited.refusal), patch: edited.patch, ..unedited },
        };

        let mut after = request["object"].take();
        let before = diff::placement_of(&template_of(&after)["spec"]);
        json_patch::patch(&mut after, &answer.patch)?;
        let overrides = answer.audit_annotations.get(OVERRIDES_ANNOTATION);
        Ok(Outcome {
            kind: text(&object["kind"]).to_owned(),
            namespace: namespace.to_owned(),
            name: metadata["name"].as_str().unwrap_or(text(&metadata["generateName"])).to_owned(),
            origin: origin.clone(),
            overrides: overrides.iter().flat_map(|names| names.split(',')).map(str::to_owned).collect(),
            diff: diff::placement(&before, &template_of(&after)["spec"])?,
            warnings: answer.warnings,
            refusal: answer.refusal,
            pods_refused,
            patch: answer.patch,
        })
    }
}

/// A workload that is already in the cluster next meets the policy when its template changes.
fn before_a_restart(object: &Value) -> Value {
    let mut old = object.clone();
    let template = kind_of(object).template_path().iter().fold(&mut old, |value, key| &mut value[key]);
    template["metadata"]["annotations"] = json!({"pod-placement/preview": "before"});
    old
}

/// The parts that the preview writes to. In an exempt namespace the policy would not vouch for them.
fn check_shape(object: &Value) -> Result<()> {
    let template = template_of(object);
    let metadata = &template["metadata"];
    for (field, value) in
        [("spec", &template["spec"]), ("metadata", metadata), ("metadata.labels", &metadata["labels"])]
    {
        let path = || [kind_of(object).template_path(), &[field]].concat().join(".");
        ensure!(value.is_object() || (value.is_null() && field != "spec"), "{}: expected a map", path());
    }
    Ok(())
}
