//! Reads Kubernetes objects from files, folders and standard input, and sets aside whatever else is there.

mod files;
mod json;
mod manifest;
mod stream;
mod yaml;

pub use files::name;
pub use manifest::{Id, Manifest};

use std::collections::{BTreeSet, HashSet};
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use pod_placement_core::cluster::Stored;
use pod_placement_core::message::one_line;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};
use serde_saphyr::DuplicateKeyPolicy;

use stream::Part;

const LONGEST_LINE: usize = 700;

/// Where a document starts.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Origin {
    pub file: String,
    pub line: u64,
}

impl Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", one_line(&self.file, LONGEST_LINE), self.line)
    }
}

/// Why some part of the input was left out.
#[derive(Clone, Debug, Serialize)]
pub struct Omission {
    #[serde(flatten)]
    pub origin: Origin,
    pub reason: String,
}

impl Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.origin, one_line(&self.reason, LONGEST_LINE))
    }
}

enum LeftOut {
    Skipped(Omission),
    Unreadable(Omission),
}

#[derive(Default)]
pub struct Input {
    /// In the order of the input.
    pub manifests: Vec<Manifest>,
    /// Documents and files that are not Kubernetes objects.
    pub skipped: Vec<Omission>,
    /// Manifests that matter and cannot be read.
    pub unreadable: Vec<Omission>,
}

impl Input {
    /// `-`, or no path at all, is standard input. Objects that name no namespace are put in `namespace`.
    pub fn read(paths: &[PathBuf], namespace: &str) -> Result<Self> {
        let (files, skipped) = files::find(paths)?;
        let mut input = Self { skipped, ..Self::default() };
        let read = |path: &PathBuf| Ok(sort(&files::name(path), parts(files::text(path)?), namespace));
        for each in crate::in_parallel(&files, read)? {
            input.extend(each);
        }
        let first_skipped = input.skipped.first().map(|first| format!(" ({first})")).unwrap_or_default();
        ensure!(
            !input.manifests.is_empty() || !input.unreadable.is_empty(),
            "the input has no Kubernetes objects{first_skipped}"
        );
        Ok(input)
    }

    /// Adds objects or lists of them, such as a page from the API server. Messages will call them `name`.
    pub fn add_json(&mut self, name: &str, text: String) {
        self.extend(sort(name, json::parts(text.leak()), ""));
    }

    /// A chart's output has no Namespace. This adds a bare one for each that a workload lacks, and names them.
    pub fn assume_namespaces(&mut self) -> BTreeSet<String> {
        let given: HashSet<_> = self.of_kind("Namespace").map(|each| &each.id.name).collect();
        let used = self.manifests.iter().filter(|each| each.is_workload).map(|each| &each.id.namespace);
        let missing: BTreeSet<_> = used.filter(|name| !given.contains(name)).cloned().collect();
        let items: Value = missing.iter().map(|name| json!({"metadata": {"name": name}})).collect();
        self.add_json("the input", json!({"apiVersion": "v1", "kind": "NamespaceList", "items": items}).to_string());
        missing
    }

    /// For a kind of the core API group.
    pub fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = &Manifest> {
        self.manifests.iter().filter(move |each| each.group.is_empty() && each.id.kind == kind)
    }

    /// `kubectl get all` lists a Deployment, its ReplicaSets and their Pods. The first speaks for all.
    pub fn workloads(&self) -> Vec<&Manifest> {
        let all = || self.manifests.iter().filter(|each| each.is_workload);
        let listed: HashSet<_> = all().map(|each| &each.id).collect();
        all().filter(|each| !each.controller.as_ref().is_some_and(|owner| listed.contains(owner))).collect()
    }

    /// What a `Snapshot` is collected from.
    pub fn stored(&self) -> impl Iterator<Item = Stored<'_>> {
        self.manifests.iter().filter_map(Manifest::stored)
    }

    fn extend(&mut self, sorted: Vec<Result<Manifest, LeftOut>>) {
        self.manifests.reserve(sorted.len());
        for each in sorted {
            match each {
                Ok(manifest) => self.manifests.push(manifest),
                Err(LeftOut::Skipped(omission)) => self.skipped.push(omission),
                Err(LeftOut::Unreadable(omission)) => self.unreadable.push(omission),
            }
        }
    }
}

fn parts(text: &'static str) -> Vec<Part> {
    // Charts often repeat a label. Helm keeps the last, so that is what reaches the cluster.
    if json::is_json(text) { json::parts(text) } else { yaml::parts(text, DuplicateKeyPolicy::LastWins) }
}

fn sort(file: &str, parts: Vec<Part>, namespace: &str) -> Vec<Result<Manifest, LeftOut>> {
    let origin = |line| Origin { file: file.to_owned(), line };
    let sort_one = |part| match part {
        Part::Read(item) => Manifest::new(origin(item.line), item, namespace),
        Part::Broken(broken) => Err(broken.left_out(origin(broken.line))),
    };
    parts.into_par_iter().flat_map_iter(json::flattened).map(sort_one).collect()
}

/// A YAML document, or one item of a Kubernetes list.
#[derive(Debug)]
pub struct Document {
    pub origin: Origin,
    value: Value,
}

impl Document {
    pub fn value(&self) -> Value {
        self.value.clone()
    }
}

/// The documents of one file that a person wrote, such as settings. Any fault is an error, as is a repeated key.
pub fn documents(path: &Path) -> Result<Vec<Document>> {
    let origin = |line| Origin { file: files::name(path), line };
    let document = |part| match part {
        Part::Read(item) => {
            let origin = origin(item.line);
            Ok(Document { value: item.value().context(origin.clone())?, origin })
        }
        Part::Broken(broken) => bail!("{}", Omission { origin: origin(broken.line), reason: broken.cause }),
    };
    yaml::parts(files::text(path)?, DuplicateKeyPolicy::Error).into_iter().map(document).collect()
}
