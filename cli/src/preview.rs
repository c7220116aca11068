//! Picks the workloads out of the input, and gathers their outcomes.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use pod_placement_core::cluster::{Snapshot, Stored};
use pod_placement_core::kubernetes::Kind;
use pod_placement_core::settings::Subject;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::input::{self, Document};
use crate::outcome::{Outcome, outcome};
use crate::request::{controller_of, kind_of, template_of, text};
use crate::settings::{self, Loaded};
use crate::{Judge, Native, in_parallel};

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
pub fn preview(options: &Options) -> Result<Report> {
    preview_with(options, |_, _| Ok(None))
}

/// `other_judge` may give a judge to ask in place of the core. It gets the settings and the cluster's objects.
pub fn preview_with(
    options: &Options,
    other_judge: impl FnOnce(&Loaded, &[Stored<'_>]) -> Result<Option<Box<dyn Judge>>>,
) -> Result<Report> {
    let loaded = settings::read(&options.settings)?;
    let documents = input::manifests(&options.manifests)?;
    let entries = in_parallel(&documents, |document| Entry::new(document, &options.namespace))?;

    // `kubectl get all` lists a Deployment, its ReplicaSets and their Pods. The first speaks for all.
    let mut chosen: Vec<_> = entries.iter().filter(|entry| entry.is_workload).collect();
    let listed: HashSet<_> = chosen.iter().map(|entry| &entry.id).collect();
    chosen.retain(|entry| !entry.controller.as_ref().is_some_and(|owner| listed.contains(owner)));

    // A chart's output has no Namespace, so a missing one is taken to be bare, and the summary says so.
    let given: HashSet<_> =
        entries.iter().filter(|entry| entry.id.kind == "Namespace").map(|entry| &*entry.id.name).collect();
    let missing: BTreeSet<_> =
        chosen.iter().map(|entry| &*entry.id.namespace).filter(|name| !given.contains(name)).collect();
    let is_asked_for = |name: &&&str| {
        loaded.settings.exempt.for_namespace(name).is_none()
            && loaded.settings.need_namespace(Subject::in_namespace(name))
    };
    let assumed_namespaces = missing.iter().filter(is_asked_for).map(|&name| name.to_owned()).collect();
    let bare: &RawValue = serde_json::from_str("{}")?;
    let assumed = missing.iter().map(|name| Stored { kind: "Namespace", namespace: "", name, json: bare });
    let stored: Vec<_> = entries.iter().map(Entry::stored).chain(assumed).collect();

    let cluster: Snapshot<'_> = stored.iter().copied().collect();
    let (native, other) = (Native { settings: &loaded.settings, cluster: &cluster }, other_judge(&loaded, &stored)?);
    let judge = other.as_deref().unwrap_or(&native);
    let workloads = in_parallel(&chosen, |entry| outcome(judge, entry.document, &entry.id.namespace))?;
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

    fn stored(&self) -> Stored<'_> {
        let Id { namespace, kind, name } = &self.id;
        Stored { kind, namespace, name, json: self.document.json() }
    }
}
