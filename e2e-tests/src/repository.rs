//! The files that tests read.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pod_placement_cli::input;
use serde_json::Value;

/// A path from the root of the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The documents of a YAML file in the repository.
pub fn yaml_documents(path: &str) -> Result<Vec<Value>> {
    Ok(input::documents(&in_repository(path))?.into_iter().map(|document| document.value()).collect())
}

/// The first document of a YAML file in the repository.
pub fn yaml_file(path: &str) -> Result<Value> {
    yaml_documents(path)?.into_iter().next().with_context(|| format!("{path} is empty"))
}

/// The folder of other people's manifests that `CORPUS` names. Without one, says that the test is skipped.
pub fn corpus() -> Option<PathBuf> {
    let folder = std::env::var_os("CORPUS").map(PathBuf::from).filter(|folder| folder.is_dir());
    if folder.is_none() {
        // Written directly, because the test harness hides what a passing test prints.
        let _ = writeln!(std::io::stderr(), "SKIPPED: CORPUS does not name a folder");
    }
    folder
}
