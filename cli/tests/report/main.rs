//! `report` and `explain` on files. The cluster tests run them against a real scheduler.

mod cluster;
mod explain;
mod findings;
mod output;
mod settings;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

const EXAMPLE: &str = "examples/cluster";

struct Run {
    code: i32,
    output: String,
    errors: String,
}

impl Run {
    /// In the root of the repository.
    fn of(arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pod-placement"));
        command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).env_remove("CLICOLOR_FORCE");
        let done = command.args(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: done.status.code().unwrap(), output: text(done.stdout), errors: text(done.stderr) }
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.output).expect(&self.errors)
    }
}

/// One field of each item of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap_or_default()).collect()
}
