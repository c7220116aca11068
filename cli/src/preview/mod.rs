//! What some settings would do to the workloads in the input.

mod capacity;
#[cfg(feature = "command")]
mod command;
mod examiner;
mod notes;
mod outcome;
mod print;
mod unseen;

#[cfg(feature = "command")]
pub use command::{Arguments, run};
pub use print::{Format, print};

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use pod_placement_core::cluster::{Snapshot, Stored};
use pod_placement_core::kubernetes::Node;
use pod_placement_core::settings::Subject;
use pod_placement_core::{Cluster, Finding, Settings, json};
use rayon::prelude::*;

use crate::input::{Input, Manifest, Omission, Origin};
use crate::settings::{self, Loaded};
use crate::{Judge, check};
use examiner::Examiner;
use notes::Note;
use outcome::Outcome;
use unseen::Unseen;

/// What to preview.
#[derive(clap::Args)]
pub struct Options {
    /// Plain settings, or a ClusterAdmissionPolicy
    #[arg(short, long, value_name = "FILE")]
    pub settings: PathBuf,
    /// Show only the workloads that fare differently under these earlier settings
    #[arg(long, value_name = "FILE")]
    pub against: Option<PathBuf>,
    /// The namespace of objects that name none [default: default]
    #[arg(short, long)]
    pub namespace: Option<String>,
    /// Files or folders of YAML or JSON; - or nothing reads standard input
    #[arg(value_name = "MANIFEST")]
    pub manifests: Vec<PathBuf>,
}

impl Options {
    fn input(&self) -> Result<Input> {
        Input::read(&self.manifests, self.namespace.as_deref().unwrap_or("default"))
    }
}

pub struct Report {
    /// In the order of the input.
    workloads: Vec<Outcome>,
    /// How many were left out because they fare the same under the earlier settings.
    same: Option<usize>,
    settings_origin: Origin,
    settings_warnings: Vec<Finding>,
    /// Namespaces that the policy asked for and the input lacks.
    assumed_namespaces: BTreeSet<String>,
    notes: Vec<Note>,
    unseen: Vec<Unseen>,
    skipped: Vec<Omission>,
    unreadable: Vec<Omission>,
}

impl Report {
    /// Whether any workload or pod would be refused.
    pub fn has_refusal(&self) -> bool {
        self.workloads.iter().any(|outcome| outcome.standing.refusal.is_some())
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
    preview_of(options, || options.input(), other_judge)
}

/// The input is read last, since a mistake in the settings should not wait for a whole cluster.
fn preview_of(
    options: &Options,
    read_input: impl FnOnce() -> Result<Input>,
    other_judge: impl FnOnce(&Loaded, &[Stored<'_>]) -> Result<Option<Box<dyn Judge>>>,
) -> Result<Report> {
    let loaded = settings::read(&options.settings)?;
    let earlier = options.against.as_deref().map(settings::read).transpose()?;
    let mut input = read_input()?;
    let mut assumed_namespaces = input.assume_namespaces();
    assumed_namespaces.retain(|name| is_asked_for(name, &loaded.settings));
    let stored: Vec<_> = input.stored().collect();
    let cluster: Snapshot<'_> = stored.iter().copied().collect();

    let examiner = Examiner::new(&loaded, &cluster)?.asking(|in_force| other_judge(in_force, &stored))?;
    let earlier = earlier.map(|earlier| Examiner::new(&earlier, &cluster)).transpose()?;
    let examine = |manifest: &&Manifest| {
        let unreadable = |error| Omission { origin: manifest.origin.clone(), reason: format!("{error:#}") };
        examiner.outcome(manifest, earlier.as_ref()).map_err(unreadable)
    };
    let (mut workloads, mut unreadable) = (Vec::new(), input.unreadable.clone());
    for examined in input.workloads().par_iter().map(examine).collect::<Vec<_>>() {
        match examined {
            Ok(outcome) => workloads.push(outcome),
            Err(omission) => unreadable.push(omission),
        }
    }
    if cluster.nodes().is_err() {
        unreadable.extend(unreadable_nodes(&input));
    }

    let (notes, count) = (notes::about(&workloads, &loaded, &cluster), workloads.len());
    workloads.retain(Outcome::differs);
    Ok(Report {
        same: earlier.map(|_| count - workloads.len()),
        workloads,
        settings_warnings: check::doubts(&loaded),
        assumed_namespaces,
        settings_origin: loaded.origin,
        notes,
        unseen: unseen::among(&input.manifests),
        skipped: input.skipped.clone(),
        unreadable,
    })
}

fn is_asked_for(namespace: &str, settings: &Settings) -> bool {
    settings.exempt.for_namespace(namespace).is_none() && settings.need_namespace(Subject::in_namespace(namespace))
}

fn unreadable_nodes(input: &Input) -> impl Iterator<Item = Omission> {
    input.of_kind("Node").filter_map(|node| {
        let fault = json::parse::<Node<'_>>(node.json().get()).err()?;
        Some(Omission { origin: node.origin.clone(), reason: fault.to_string() })
    })
}
