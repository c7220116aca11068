//! The `preview` command, from a file on disk to its text.

use std::time::Duration;

use anyhow::Result;
use pod_placement_cli::{Format, Linked, Options, preview, print};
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
            let options = Options {
                settings: in_repository("examples/tenant-pools.yaml"),
                namespace: "shop".to_owned(),
                manifests: vec![file.path().to_owned()],
            };
            let [time] = medians(Duration::ZERO, |_| print(&preview(&Linked, &options)?, Format::Text).map(drop))?;
            println!("| {count} | {form} | {} | {time:.1?} |", mebibytes(text.len()));
        }
    }
    Ok(())
}
