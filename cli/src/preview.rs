//! Picks the workloads out of the input, and gathers their outcomes.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::{Result, bail};
use pod_placement_core::cluster::{Snapshot, Stored};
use pod_placement_core::settings::Subject;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::input::Input;
use crate::outcome::{Outcome, outcome};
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
    let input = Input::read(&options.manifests, &options.namespace)?;
    if let Some(first) = input.unreadable.first() {
        bail!("{first}");
    }
    let chosen = input.workloads();

    // A chart's output has no Namespace, so a missing one is taken to be bare, and the summary says so.
    let given: HashSet<_> =
        input.manifests.iter().filter(|entry| entry.id.kind == "Namespace").map(|entry| &*entry.id.name).collect();
    let missing: BTreeSet<_> =
        chosen.iter().map(|entry| &*entry.id.namespace).filter(|name| !given.contains(name)).collect();
    let is_asked_for = |name: &&&str| {
        loaded.settings.exempt.for_namespace(name).is_none()
            && loaded.settings.need_namespace(Subject::in_namespace(name))
    };
    let assumed_namespaces = missing.iter().filter(is_asked_for).map(|&name| name.to_owned()).collect();
    let bare: &RawValue = serde_json::from_str("{}")?;
    let assumed = missing.iter().map(|name| Stored { kind: "Namespace", namespace: "", name, json: bare });
    let stored: Vec<_> = input.stored().chain(assumed).collect();

    let cluster: Snapshot<'_> = stored.iter().copied().collect();
    let (native, other) = (Native { settings: &loaded.settings, cluster: &cluster }, other_judge(&loaded, &stored)?);
    let judge = other.as_deref().unwrap_or(&native);
    let workloads = in_parallel(&chosen, |entry| outcome(judge, entry))?;
    Ok(Report { workloads, assumed_namespaces })
}
