//! The `pod-placement` program, as a user runs it.

mod cases;
mod input;
mod preview;
mod settings;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use rstest::rstest;
use serde_json::{Value, json};
use tempfile::TempDir;

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    metadata:
      labels: {app: web}
    spec:
      containers: [{name: main}]
";

struct Run {
    code: i32,
    output: String,
    errors: String,
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.output).expect(&self.errors)
    }
}

/// Runs in the root of the repository.
fn run(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    run_in(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), arguments, input)
}

fn run_in(folder: impl AsRef<Path>, arguments: &str, input: impl AsRef<[u8]>) -> Run {
    let mut child = Command::new(env!("CARGO_BIN_EXE_pod-placement"))
        .current_dir(&folder)
        .env_remove("CLICOLOR_FORCE")
        .args(arguments.split_whitespace())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // It may rightly stop before it has read everything.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let done = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: done.status.code().unwrap(), output: text(done.stdout), errors: text(done.stderr) }
}

/// Each file is a path and its text.
fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

/// With a merge patch.
fn web_with(patch: &str) -> Value {
    let mut object = yaml(WEB);
    json_patch::merge(&mut object, &yaml(patch));
    object
}

fn list(items: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
}

/// One field of each item.
fn each(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[rstest]
fn completes_its_options(#[values("bash", "zsh", "fish", "powershell")] shell: &str) {
    assert!(run(&format!("completions {shell}"), "").output.contains("fail-on"));
}
