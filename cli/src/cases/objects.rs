//! The ways that a case may give an object: in short, in full, or by the name of a file.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use pod_placement_core::kubernetes::Kind;
use pod_placement_core::kubernetes::names::{HOSTNAME, REQUIRED, ZONE};
use pod_placement_core::message::{Quoted, counted};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{merged, typed};
use crate::input::{Input, Manifest};

const USUAL_REPLICAS: u32 = 3;

type Fields = Map<String, Value>;

/// A Pod or workload with only what matters to the case. `labels`, `annotations`, `spec` and `terms` are the pod's.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Short {
    kind: Option<String>,
    name: Option<String>,
    labels: Option<Fields>,
    annotations: Option<Fields>,
    /// `KIND` or `KIND/NAME`.
    owner: Option<String>,
    replicas: Option<u32>,
    spec: Option<Fields>,
    /// Required node selector terms.
    terms: Option<Vec<Value>>,
    /// A merge patch for anything else.
    patch: Option<Fields>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InFile {
    file: PathBuf,
    name: Option<String>,
    patch: Option<Fields>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShortNode {
    name: Option<String>,
    zone: Option<String>,
    labels: Option<Fields>,
    taints: Option<Vec<Value>>,
    unschedulable: Option<bool>,
    allocatable: Option<Fields>,
}

pub fn one(given: &Value, folder: &Path) -> Result<Value> {
    match given {
        Value::Null => one(&json!({}), folder),
        Value::String(file) => one(&json!({"file": file}), folder),
        _ if given.get("file").is_some() => typed::<InFile>(given)?.read(folder),
        _ if given.get("apiVersion").is_some() => Ok(given.clone()),
        _ => Ok(typed::<Short>(given)?.in_full()),
    }
}

/// A file stands for all of its objects.
pub fn all(given: &Value, folder: &Path) -> Result<Vec<Value>> {
    match given.as_str() {
        Some(file) => Ok(manifests(&folder.join(file))?.iter().map(Manifest::value).collect::<Result<_, _>>()?),
        None => Ok(vec![one(given, folder)?]),
    }
}

fn manifests(path: &Path) -> Result<Vec<Manifest>> {
    let input = Input::read(&[path.to_owned()], "")?;
    match input.unreadable.first() {
        Some(omission) => bail!("{omission}"),
        None => Ok(input.manifests),
    }
}

impl InFile {
    fn read(self, folder: &Path) -> Result<Value> {
        let mut found = manifests(&folder.join(&self.file))?;
        found.retain(|each| each.is_workload && self.name.as_ref().is_none_or(|name| *name == each.id.name));
        let (file, count) = (self.file.display(), counted(found.len() as u64, "workload"));
        match (&found[..], self.name) {
            ([only], _) => Ok(merged(only.value()?, &json!(self.patch))),
            (_, Some(name)) => bail!("{file} holds {count} named {}", Quoted(name)),
            (_, None) => bail!("{file} holds {count}; pick one with {{file: FILE, name: NAME}}"),
        }
    }
}

impl Short {
    fn in_full(self) -> Value {
        let (kind, name) = (self.kind.as_deref().unwrap_or("Pod"), self.name.as_deref().unwrap_or("web"));
        let labels = self.labels.map_or_else(|| json!({"app": "web"}), Value::Object);
        let terms =
            self.terms.map(|terms| json!({"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}}));
        let spec = merged(json!({"containers": [{"name": "main", "image": "web:1"}]}), &json!(self.spec));
        let template = json!({"metadata": {"labels": labels, "annotations": self.annotations}, "spec": merged(spec, &json!(terms))});

        let (replicas, selector) = (self.replicas.unwrap_or(USUAL_REPLICAS), json!({"matchLabels": labels}));
        let body = match kind {
            "Pod" => template,
            "ReplicationController" => json!({"spec": {"replicas": replicas, "template": template}}),
            "Job" => json!({"spec": {"template": template}}),
            "CronJob" => json!({"spec": {"schedule": "@daily", "jobTemplate": {"spec": {"template": template}}}}),
            "DaemonSet" => json!({"spec": {"selector": selector, "template": template}}),
            _ => json!({"spec": {"replicas": replicas, "selector": selector, "template": template}}),
        };
        let owners = self.owner.map(|owner| {
            let (kind, name) = owner.split_once('/').unwrap_or((&owner, "web"));
            json!([{"apiVersion": api_version(kind), "kind": kind, "name": name, "controller": true}])
        });
        let heading = json!({"apiVersion": api_version(kind), "kind": kind, "metadata": {"name": name, "ownerReferences": owners}});
        // Merging drops the fields that were not given.
        [heading, body, json!(self.patch)].iter().fold(json!({}), merged)
    }
}

fn api_version(kind: &str) -> String {
    let built_in = ["", "apps", "batch"].into_iter().find(|group| !matches!(Kind::new(group, kind), Kind::Other(_)));
    match built_in {
        Some("") => "v1".to_owned(),
        Some(group) => format!("{group}/v1"),
        None if kind == "Rollout" => "argoproj.io/v1alpha1".to_owned(),
        None => "example.com/v1".to_owned(),
    }
}

impl ShortNode {
    pub fn in_full(&self, index: usize) -> Value {
        let name = self.name.clone().unwrap_or_else(|| format!("n{index}"));
        let labels = merged(json!({HOSTNAME: name, ZONE: self.zone}), &json!(self.labels));
        let node = json!({
            "apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels},
            "spec": {"taints": self.taints, "unschedulable": self.unschedulable},
            "status": {"allocatable": self.allocatable},
        });
        merged(json!({}), &node)
    }
}
