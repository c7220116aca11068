//! Picks the workloads out of the input, and gathers their outcomes.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use pod_placement::{Host, Kind};
use serde::Serialize;
use serde_json::{Value, json};

use crate::input::{self, Document};
use crate::outcome::{Outcome, Run};
use crate::request::{controller_of, kind_of, template_of, text};
use crate::{OfflineCluster, Policy, in_parallel, settings};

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
    let entries = in_parallel(&documents, |document| Entry::new(document, &options.namespace))?;

    let cluster_data = entries.iter().filter(|entry| matches!(&*entry.id.kind, "Node" | "Namespace"));
    let cluster = OfflineCluster::new(&cluster_data.map(|entry| entry.document.value()).collect::<Vec<_>>());
    let host = Arc::new(Assuming { cluster, assumed: Mutex::default() });
    let run = Run { policy, settings, host: host.clone() };

    // `kubectl get all` lists a Deployment, its ReplicaSets and their Pods. The first speaks for all.
    let mut chosen: Vec<_> = entries.iter().filter(|entry| entry.is_workload).collect();
    let listed: HashSet<_> = chosen.iter().map(|entry| &entry.id).collect();
    chosen.retain(|entry| !entry.controller.as_ref().is_some_and(|owner| listed.contains(owner)));

    let workloads = in_parallel(&chosen, |entry| run.outcome(entry.document, &entry.id.namespace))?;
    let assumed_namespaces = host.assumed.lock().map(|names| names.clone()).unwrap_or_default();
    Ok(Report { workloads, assumed_namespaces })
}

#[derive(PartialEq, Eq, Hash)]
struct Id {
    namespace: String,
    kind: String,
    name: String,
}

/// What the choice of workloads needs to know of a document.
struct Entry<'a> {
    document: &'a Document,
    id: Id,
    controller: Option<Id>,
    is_workload: bool,
}

impl<'a> Entry<'a> {
    fn new(document: &'a Document, default_namespace: &str) -> Result<Self> {
        let object = document.heading()?;
        for field in ["kind", "apiVersion"] {
            ensure!(
                object[field].is_string(),
                "{}: this is not a Kubernetes object: it has no {field}",
                document.origin
            );
        }
        let is_custom = matches!(kind_of(&object), Kind::Other(_));
        let is_workload = !is_custom || template_of(&document.value())["spec"]["containers"].is_array();
        // A custom kind's API group has a dot, so this is a mistyped built-in one.
        let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        ensure!(
            !(is_custom && is_workload) || api_version.contains('.'),
            "{}: Kubernetes has no kind {kind:?} in {api_version:?}",
            document.origin
        );
        let namespace =
            object["metadata"]["namespace"].as_str().filter(|name| !name.is_empty()).unwrap_or(default_namespace);
        let id = |kind, name| Id { namespace: namespace.into(), kind: text(kind).into(), name: text(name).into() };
        Ok(Self {
            document,
            id: id(&object["kind"], &object["metadata"]["name"]),
            controller: controller_of(&object).map(|owner| id(&owner["kind"], &owner["name"])),
            is_workload,
        })
    }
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
