//! Serves `policy.wasm` from Kubewarden's own policy-server.

use std::any::Any;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use pod_placement_e2e::{PolicyServer, in_repository, yaml_file};
use serde_json::{Map, Value, json};

use crate::control_plane::{Access, POLICY_SERVER};

pub fn start(program: &Path, access: &Access, spec: &Value, settings: &Value) -> Result<(u16, Box<dyn Any + Send>)> {
    let metadata = yaml_file("metadata.yml")?;
    let policy = json!({
        "module": in_repository("policy.wasm"),
        "allowedToMutate": spec["mutating"],
        "timeoutEvalSeconds": spec["timeoutEvalSeconds"],
        "settings": settings,
        "contextAwareResources": spec.get("contextAwareResources").unwrap_or(&json!([])),
        "hostCapabilities": metadata["hostCapabilities"],
    });
    let mut command = Command::new(program);
    command.env("KUBECONFIG", access.write_kubeconfig(POLICY_SERVER)?);
    command.arg("--cert-file").arg(access.file("tls.crt")).arg("--key-file").arg(access.file("tls.key"));
    let server = PolicyServer::start(&mut command, Map::from_iter([("policy".to_owned(), policy)]))?;
    Ok((server.port, Box::new(server)))
}
