//! Finds the files that may hold manifests, and reads their text.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use super::{Omission, Origin, documents};

const STANDARD_INPUT: &str = "-";

/// The files to read, and those that are known by their place to hold no whole objects.
pub fn find(paths: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<Omission>)> {
    let mut files = Vec::from_iter(paths.is_empty().then(|| PathBuf::from(STANDARD_INPUT)));
    for path in paths {
        if path.is_dir() { files.extend(below(path)?) } else { files.push(path.clone()) }
    }
    let patches: HashSet<_> =
        files.iter().filter(|file| is_kustomization(file)).flat_map(|it| patches_of(it)).collect();
    let is_patch = |file: &Path| !patches.is_empty() && file.canonicalize().is_ok_and(|path| patches.contains(&path));

    let mut skipped = Vec::new();
    files.retain(|file| {
        let reason = match file {
            _ if is_kustomization(file) => "a kustomization; pipe in the output of `kubectl kustomize`",
            _ if is_patch(file) => "a patch of a kustomization",
            _ if is_chart_template(file) => "a chart's template; pipe in the output of `helm template`",
            _ => return true,
        };
        skipped.push(Omission { origin: Origin { file: name(file), line: 1 }, reason: reason.into() });
        false
    });
    Ok((files, skipped))
}

fn below(folder: &Path) -> Result<Vec<PathBuf>> {
    let visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible) {
        let path = match entry {
            // A link that goes round in a circle, or nowhere.
            Err(error) if error.io_error().is_none_or(|cause| cause.kind() == ErrorKind::NotFound) => continue,
            entry => entry?.into_path(),
        };
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default().to_ascii_lowercase();
        if ["yaml", "yml", "json"].contains(&&*extension) && path.is_file() {
            files.push(path);
        }
    }
    Ok(files)
}

fn is_kustomization(file: &Path) -> bool {
    file.file_stem().is_some_and(|stem| stem == "kustomization")
}

/// A kustomization that cannot be read is kustomize's to report.
fn patches_of(kustomization: &Path) -> Vec<PathBuf> {
    let Some(fields) = documents(kustomization).ok().and_then(|found| Some(found.first()?.value())) else {
        return Vec::new();
    };
    let entries = ["patches", "patchesStrategicMerge"].into_iter().filter_map(|key| fields[key].as_array()).flatten();
    let paths = entries.filter_map(|entry| entry["path"].as_str().or(entry.as_str()));
    paths.filter_map(|path| kustomization.with_file_name(path).canonicalize().ok()).collect()
}

fn is_chart_template(file: &Path) -> bool {
    file.ancestors().any(|folder| folder.ends_with("templates") && folder.with_file_name("Chart.yaml").is_file())
}

pub fn name(path: &Path) -> String {
    if path == Path::new(STANDARD_INPUT) { "standard input".to_owned() } else { path.display().to_string() }
}

/// It is kept until the program ends, so that objects can borrow from it.
pub fn text(path: &Path) -> Result<&'static str> {
    // A byte order mark picks the encoding: PowerShell's `>` writes UTF-16.
    Ok(match encoding_rs::UTF_8.decode(bytes(path).with_context(|| name(path))?.leak()).0 {
        Cow::Borrowed(text) => text,
        Cow::Owned(text) => text.leak(),
    })
}

fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    if path != Path::new(STANDARD_INPUT) {
        return fs::read(path);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}
