//! Runs a case through the real kwctl, on `annotated-policy.wasm`.

use std::process::Command;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use pod_placement_cli::cases::{Case, HostError};
use pod_placement_e2e::in_repository;
use pod_placement_harness::Answer;
use pod_placement_harness::request::text;
use serde_json::{Value, json};

use crate::host::Exchange;

/// The answer, or kwctl's complaint about the settings. It replays `exchanges` in place of a cluster.
pub fn run(case: &Case, request: &Value, exchanges: &[Exchange]) -> Result<Result<Answer, String>> {
    let folder = tempfile::tempdir()?;
    let session: Vec<_> = exchanges.iter().map(session_entry).collect();
    for (name, content) in [("request.json", request), ("session.yaml", &session.into())] {
        std::fs::write(folder.path().join(name), content.to_string())?;
    }
    let output = Command::new("kwctl")
        .current_dir(folder.path())
        .args(["run", "--request-path=request.json", "--replay-host-capabilities-interactions=session.yaml"])
        .args((case.host_error != Some(HostError::NotGranted)).then_some("--allow-context-aware"))
        .arg(format!("--settings-json={}", case.settings))
        .arg(in_repository("annotated-policy.wasm").canonicalize().context("run `make e2e-tests`")?)
        .output()
        .context("cannot run kwctl")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return if complaint.contains("settings are not valid") {
            Ok(Err(complaint.into()))
        } else {
            bail!("{complaint}")
        };
    }
    let response: Value = serde_json::from_slice(&output.stdout)?;
    let patch = response["patch"].as_str().map(|patch| BASE64_STANDARD.decode(patch)).transpose()?;
    Ok(Ok(Answer {
        refusal: (response["allowed"] == false).then(|| text(&response["status"]["message"]).to_owned()),
        warnings: serde_json::from_value::<Option<_>>(response["warnings"].clone())?.unwrap_or_default(),
        audit_annotations: serde_json::from_value::<Option<_>>(response["auditAnnotations"].clone())?
            .unwrap_or_default(),
        patch: patch.map(|patch| serde_json::from_slice(&patch)).transpose()?.unwrap_or_default(),
    }))
}

fn session_entry(Exchange { operation, query, answer }: &Exchange) -> Value {
    let tag = match &**operation {
        "get_resource" => "KubernetesGetResource",
        "list_resources_all" => "KubernetesListResourceAll",
        _ => "KubernetesListResourceNamespace",
    };
    let response = match answer {
        Ok(payload) => json!({"type": "Success", "payload": String::from_utf8_lossy(payload)}),
        Err(message) => json!({"type": "Error", "message": message}),
    };
    json!({"type": "Exchange", "request": format!("!{tag} {query}"), "response": response})
}
