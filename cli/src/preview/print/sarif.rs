//! The findings as a SARIF 2.1.0 log, which code scanning shows beside the manifests.

use std::collections::BTreeSet;
use std::path::{self, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use pod_placement_core::Severity;
use serde_json::{Value, json};

use crate::input::Origin;
use crate::preview::Report;
use crate::preview::capacity::NO_NODE;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

struct Entry<'a> {
    code: &'static str,
    level: &'static str,
    origin: &'a Origin,
    message: String,
}

pub fn log(report: &Report) -> Value {
    let entries = entries(report);
    let codes: BTreeSet<_> = entries.iter().map(|entry| entry.code).collect();
    let rules: Value = codes.into_iter().map(|code| json!({"id": code})).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "pod-placement", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": entries.iter().map(result).collect::<Value>(),
        }],
    })
}

fn entries(report: &Report) -> Vec<Entry<'_>> {
    let (mut entries, settings) = (Vec::new(), &report.settings_origin);
    let mut add = |code, level, origin, message| entries.push(Entry { code, level, origin, message });
    for outcome in &report.workloads {
        for finding in &outcome.standing.findings {
            let level =
                if finding.severity == Severity::Refusal || finding.code == NO_NODE { "error" } else { "warning" };
            add(finding.code, level, &outcome.origin, format!("{}: {finding}", outcome.id));
        }
    }
    for omission in &report.unreadable {
        add("unreadable", "error", &omission.origin, omission.reason.clone());
    }
    for warning in &report.settings_warnings {
        add(warning.code, "warning", settings, warning.to_string());
    }
    for each in &report.unseen {
        add(
            "pods-unseen",
            "note",
            &each.origin,
            format!("{}: the preview cannot see the pods that come of it", each.id),
        );
    }
    for note in &report.notes {
        add(note.code, "note", settings, note.message.clone());
    }
    entries
}

fn result(entry: &Entry<'_>) -> Value {
    let Origin { file, line } = entry.origin;
    json!({
        "ruleId": entry.code,
        "level": entry.level,
        "message": {"text": entry.message},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri(file)}, "region": {"startLine": line}}}],
    })
}

/// A relative path stays relative, so that it is found from the root of the repository.
fn uri(file: &str) -> String {
    let scheme = if Path::new(file).has_root() { "file://" } else { "" };
    let file = file.replace(path::MAIN_SEPARATOR, "/");
    format!("{scheme}{}", utf8_percent_encode(file.trim_start_matches("./"), ESCAPED))
}
