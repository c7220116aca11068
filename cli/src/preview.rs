//! Runs each workload, and the pod that it would create, through the policy.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail, ensure};
use json_patch::Patch;
use pod_placement::{Host, Kind, OVERRIDES_ANNOTATION, UNREADABLE_OBJECT};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use crate::input::{self, Document, Origin};
use crate::request::{self, controller_of, kind_of, template_of, text};
use crate::{Answer, OfflineCluster, Policy, SharedHost, diff, settings};

/// No exemption is likely to name this user.
const AUTHOR: &str = "pod-placement:preview";

/// What to preview.
#[derive(clap::Args)]
pub struct Options {
    /// Plain settings, or a ClusterAdmissionPolicy
    #[arg(short, long, value_name = "FILE")]
    pub settings: PathBuf,
    /// The namespace of objects that name none
    #[arg(short, long, default_value = "default")]
    pub namespace: String,
    /// Files or folders of YAML or JSON; - or nothing reads standard input
    #[arg(value_name = "MANIFEST")]
    pub manifests: Vec<PathBuf>,
}

/// The outcome for every workload, in the order of the input.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub(crate) workloads: Vec<Outcome>,
    /// Namespaces that the policy asked for and the input lacks.
    pub(crate) assumed_namespaces: BTreeSet<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Outcome {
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

impl Report {
    /// Whether any workload or pod would be refused.
    pub fn has_refusal(&self) -> bool {
        self.workloads.iter().any(|outcome| outcome.refusal.is_some())
    }
}

/// Reads the settings and manifests, and asks the policy about each workload.
pub fn preview(policy: &dyn Policy, options: &Options) -> Result<Report> {
    let settings = settings::read(policy, &options.settings)?;
    let documents = input::manifests(&options.manifests)?;
    let objects = || documents.iter().map(|document| &document.value);
    let is_cluster_data = |object: &&Value| matches!(text(&object["kind"]), "Node" | "Namespace");
    let cluster = Arc::new(Assuming {
        cluster: OfflineCluster::new(objects().filter(is_cluster_data)),
        assumed: Mutex::default(),
    });
    let run = Run { policy, settings, host: cluster.clone(), default_namespace: &options.namespace };

    // `kubectl get all` lists a Deployment, its ReplicaSets and their Pods. The first speaks for all.
    let identity = |object, named: &Value| (run.namespace_of(object), text(&named["kind"]).to_owned());
    let workloads: HashSet<_> = objects()
        .filter(|object| is_workload(object))
        .map(|object| (identity(object, object), text(&object["metadata"]["name"])))
        .collect();
    let has_listed_owner = |object| {
        controller_of(object).is_some_and(|owner| workloads.contains(&(identity(object, owner), text(&owner["name"]))))
    };
    let chosen: Vec<_> =
        documents.iter().filter(|each| is_workload(&each.value) && !has_listed_owner(&each.value)).collect();

    let outcomes: Vec<_> = chosen.par_iter().map(|document| run.outcome(document)).collect();
    let workloads = outcomes.into_iter().collect::<Result<_>>()?;
    let assumed_namespaces = cluster.assumed.lock().map(|names| names.clone()).unwrap_or_default();
    Ok(Report { workloads, assumed_namespaces })
}

fn is_workload(object: &Value) -> bool {
    !matches!(kind_of(object), Kind::Other(_)) || template_of(object)["spec"]["containers"].is_array()
}

struct Run<'a> {
    policy: &'a dyn Policy,
    settings: Value,
    host: SharedHost,
    default_namespace: &'a str,
}

impl<'a> Run<'a> {
    fn namespace_of(&self, object: &'a Value) -> &'a str {
        object["metadata"]["namespace"].as_str().filter(|name| !name.is_empty()).unwrap_or(self.default_namespace)
    }

    fn outcome(&self, Document { origin, value: object }: &Document) -> Result<Outcome> {
        let (kind, namespace, metadata) = (kind_of(object), self.namespace_of(object), &object["metadata"]);
        let admit = |request: &Value| {
            let answer = self.policy.admit(request, &self.settings, &self.host)?;
            if let Some(fault) = answer.refusal.as_deref().and_then(|message| message.strip_prefix(UNREADABLE_OBJECT)) {
                bail!("{origin}: {fault}");
            }
            Ok(answer)
        };
        // In an exempt namespace the policy reads nothing, so it has not vouched for the shape.
        let template = template_of(object);
        let maps = [
            ("spec", &template["spec"]),
            ("metadata", &template["metadata"]),
            ("metadata.labels", &template["metadata"]["labels"]),
        ];
        for (field, value) in maps {
            let path = [kind.template_path(), &[field]].concat().join(".");
            ensure!(value.is_object() || (value.is_null() && field != "spec"), "{origin}: {path}: expected a map");
        }

        // A stored Pod has the scheduler's nodeName, which only an audit believes.
        let stored = metadata["uid"].is_string();
        let user = Some(AUTHOR).filter(|_| !(stored && kind == Kind::Pod));
        let mut request = request::create(object.clone(), namespace, user);
        if stored && kind != Kind::Pod {
            request = request::update(request, before_a_restart(object));
        }
        let mut answer = if kind == Kind::Pod { Answer::default() } else { admit(&request)? };

        // A DaemonSet's pods pass untouched, whatever becomes of its template.
        let mut pods_refused = false;
        if kind != Kind::DaemonSet {
            request = request::create(request::first_pod(object), namespace, user);
            let for_pod = admit(&request)?;
            pods_refused = for_pod.refusal.is_some();
            answer = match answer == Answer::default() {
                true => for_pod,
                false => Answer { refusal: answer.refusal.or(for_pod.refusal), patch: for_pod.patch, ..answer },
            };
        }

        let (before, after) = (&request["object"], answer.applied_to(&request["object"])?);
        let overrides = answer.audit_annotations.get(OVERRIDES_ANNOTATION);
        Ok(Outcome {
            kind: text(&object["kind"]).to_owned(),
            namespace: namespace.to_owned(),
            name: metadata["name"].as_str().unwrap_or(text(&metadata["generateName"])).to_owned(),
            origin: origin.clone(),
            overrides: overrides.iter().flat_map(|names| names.split(',')).map(str::to_owned).collect(),
            diff: diff::placement(&template_of(before)["spec"], &template_of(&after)["spec"])?,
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

/// A chart's output has no Namespace, so a missing one is taken to be bare, and the summary says so.
struct Assuming {
    cluster: OfflineCluster,
    assumed: Mutex<BTreeSet<String>>,
}

impl Host for Assuming {
    fn call(&self, operation: &str, query: &[u8]) -> Result<Vec<u8>, String> {
        self.cluster.call(operation, query).or_else(|error| {
            let query: Value = serde_json::from_slice(query).unwrap_or_default();
            let (true, Ok(mut assumed)) = (query["kind"] == "Namespace", self.assumed.lock()) else {
                return Err(error);
            };
            assumed.insert(text(&query["name"]).to_owned());
            Ok(json!({"metadata": {}}).to_string().into_bytes())
        })
    }
}
