//! Serves `policy.wasm` from Kubewarden's own policy-server.

use std::any::Any;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use pod_placement_e2e::{in_repository, yaml_file};
use serde_json::{Value, json};
use tokio::net::TcpStream;

use crate::control_plane::{Access, POLICY_SERVER};
use crate::eventually;
use crate::process::{Process, free_ports};

pub async fn start(
    program: &Path,
    access: &Access,
    settings: &Value,
    mutating: bool,
) -> Result<(u16, Box<dyn Any + Send>)> {
    let [port, readiness_port] = free_ports()?;
    let folder = access.file(format!("policy-server-{port}"));
    let metadata = yaml_file("metadata.yml")?;
    let policy = json!({
        "module": format!("file://{}", in_repository("policy.wasm").canonicalize()?.display()),
        "allowedToMutate": mutating,
        "settings": settings,
        "contextAwareResources": metadata["contextAwareResources"],
        "hostCapabilities": metadata["hostCapabilities"],
    });
    std::fs::create_dir(&folder)?;
    std::fs::write(folder.join("policies.yml"), json!({"policy": policy}).to_string())?;

    let process = Process::start(
        Command::new(program)
            .env("KUBECONFIG", access.write_kubeconfig(POLICY_SERVER)?)
            .args([
                "--addr=127.0.0.1",
                "--policies=policies.yml",
                "--cert-file=../tls.crt",
                "--key-file=../tls.key",
                "--log-level=warn",
            ])
            .args([format!("--port={port}"), format!("--readiness-probe-port={readiness_port}")]),
        &folder,
    )?;
    eventually(|| async { Ok(TcpStream::connect(("127.0.0.1", port)).await?) }).await?;
    Ok((port, Box::new(process)))
}
