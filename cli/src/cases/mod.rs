//! `pod-placement test`: cases of settings, an object, a cluster and the expected outcome.
//!
//! The project's own cases use the same runner, with `policy.wasm` in place of the linked policy.

mod case;
mod expectation;
mod objects;

pub use case::{Case, HostError, Trial};

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use pod_placement_core::json;
use pod_placement_core::message::{Quoted, counted};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value};

use crate::kubewarden::Linked;
use crate::request::text;
use crate::style::{BOLD, RED, diff_line};
use crate::{FAILED, Output, in_parallel, input};

#[derive(clap::Args)]
#[command(after_help = "\
A file of cases:
  defaults: {settings: settings.yaml}
  cases:
    - name: only ML jobs may use the GPU nodes
      object: {kind: Deployment, spec: {tolerations: [{key: sku, operator: Exists}]}}
      expect: {outcome: refused, says: tolerations.deny}

Exits with 0 if all pass, 1 if any fails, and 2 on bad input.")]
pub struct Arguments {
    /// YAML files of cases; - reads standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    /// A place for YAML anchors.
    #[serde(rename = "names")]
    _names: Option<IgnoredAny>,
    /// Fields for each case that does not set them.
    #[serde(default)]
    defaults: Map<String, Value>,
    cases: Vec<Map<String, Value>>,
}

pub fn run(arguments: &Arguments) -> Result<Output> {
    let (mut text, mut count, mut failed) = (String::new(), 0, 0);
    for file in &arguments.files {
        let cases = read(file)?;
        let try_one = |case: &Case| case.run(&Linked, &case.host()).and_then(|trial| case.mismatch(&trial));
        let mismatches = in_parallel(&cases, |case| try_one(case).with_context(|| title(file, &case.name)))?;
        for (case, lines) in cases.iter().zip(mismatches).filter(|(_, lines)| !lines.is_empty()) {
            writeln!(text, "{RED}FAILED{RED:#} {BOLD}{}{BOLD:#}", title(file, &case.name))?;
            lines.iter().try_for_each(|line| writeln!(text, "  {}", diff_line(line)))?;
            writeln!(text)?;
            failed += 1;
        }
        count += cases.len() as u64;
    }
    writeln!(text, "{BOLD}{}: {} passed, {failed} failed{BOLD:#}", counted(count, "case"), count - failed)?;
    Ok(Output { text, code: if failed > 0 { FAILED } else { 0 } })
}

/// Paths in the file start from its folder.
pub fn read(path: &Path) -> Result<Vec<Case>> {
    let (folder, mut cases) = (path.parent().unwrap_or(path), Vec::new());
    for document in input::documents(path)? {
        let file: File = typed(&document.value()).context(document.origin)?;
        for own in file.cases {
            let fields: Value = file.defaults.clone().into_iter().chain(own).collect();
            cases.push(Case::read(&fields, folder).with_context(|| title(path, text(&fields["name"])))?);
        }
    }
    ensure!(!cases.is_empty(), "{}: it holds no cases", input::name(path));
    Ok(cases)
}

fn title(file: &Path, name: &str) -> String {
    format!("{}: {}", input::name(file), Quoted(name))
}

/// A fault names the path to its field.
fn typed<T: DeserializeOwned>(value: &Value) -> Result<T> {
    json::parse(&value.to_string()).map_err(|fault| anyhow!("{fault}"))
}

fn merged(mut object: Value, patch: &Value) -> Value {
    if !patch.is_null() {
        json_patch::merge(&mut object, patch);
    }
    object
}
