//! Kubewarden's own policy-server, for whoever has a build of it.

use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pod_placement_harness::request::text;
use serde_json::{Map, Value, json};
use tempfile::TempDir;
use wasm_encoder::{CustomSection, Section};

use crate::{Process, free_ports, merged, yaml_file};

const STARTUP: Duration = Duration::from_secs(120);

/// A running policy-server on loopback. It stops when it is dropped.
pub struct PolicyServer {
    /// Each policy answers at `/validate/NAME`.
    pub port: u16,
    _process: Process,
    _folder: TempDir,
}

impl PolicyServer {
    /// The program that `POLICY_SERVER` names, if it is set.
    pub fn program() -> Option<PathBuf> {
        std::env::var_os("POLICY_SERVER").filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    /// Runs `command` with this `policies.yml`, where each `module` is a path, and waits until it listens.
    pub fn start(command: &mut Command, mut policies: Map<String, Value>) -> Result<Self> {
        let (folder, [port, readiness_port]) = (TempDir::new()?, free_ports()?);
        for policy in policies.values_mut() {
            let module = Path::new(text(&policy["module"]));
            let copy = folder.path().join(module.file_name().unwrap_or_default());
            std::fs::write(&copy, annotated(std::fs::read(module)?)?)?;
            policy["module"] = format!("file://{}", copy.display()).into();
        }
        std::fs::write(folder.path().join("policies.yml"), Value::from(policies).to_string())?;
        command.args(["--addr=127.0.0.1", "--policies=policies.yml", "--log-level=warn"]);
        command.args([format!("--port={port}"), format!("--readiness-probe-port={readiness_port}")]);
        let mut process = Process::start(command, folder.path())?;
        let start = Instant::now();
        while let Err(error) = TcpStream::connect(("127.0.0.1", port)) {
            ensure!(process.is_running() && start.elapsed() < STARTUP, "policy-server did not start: {error}");
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(Self { port, _process: process, _folder: folder })
    }
}

/// What `kwctl annotate` does. policy-server takes no module without it.
fn annotated(mut module: Vec<u8>) -> Result<Vec<u8>> {
    let metadata = merged(yaml_file("metadata.yml")?, json!({"protocolVersion": "v1"})).to_string();
    CustomSection { name: "io.kubewarden.metadata".into(), data: metadata.as_bytes().into() }.append_to(&mut module);
    Ok(module)
}
