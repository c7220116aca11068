//! The `preview` command, from start to exit.

use std::process::{Command, Output};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use pod_placement_e2e::{in_repository, merged, samples};
use serde_json::json;

use crate::{mebibytes, medians};

pub fn report() -> Result<()> {
    println!("\n| Workloads | Input | Size | Time |\n| ---: | --- | ---: | ---: |");
    let deployment = samples::deployment(&samples::pod(0), 3);
    for count in [100, 10_000] {
        let named = |index| {
            merged(deployment.clone(), json!({"metadata": {"name": format!("web-{index}"), "managedFields": null}}))
        };
        let items: Vec<_> = (0..count).map(named).collect();
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
        for (form, text) in [
            ("YAML documents", serde_saphyr::to_string_multiple(&items)?),
            ("One YAML list", serde_saphyr::to_string(&list)?),
            ("One JSON list", format!("{list:#}")),
        ] {
            let file = tempfile::NamedTempFile::new()?;
            std::fs::write(&file, &text)?;
            let mut command = Command::new(in_repository(&std::env::var("COMMAND").context("run `make bench`")?));
            command.args(["preview", "--settings"]).arg(in_repository("examples/demo.yaml")).arg(file.path());
            let [time] = medians(Duration::ZERO, |_| {
                let Output { status, stdout, .. } = command.output()?;
                ensure!(status.success() && stdout.ends_with(format!("{count} changed\n").as_bytes()));
                Ok(())
            })?;
            println!("| {count} | {form} | {} | {time:.1?} |", mebibytes(text.len()));
        }
    }
    Ok(())
}
