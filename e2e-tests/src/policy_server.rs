//! Kubewarden's own policy-server, for whoever has a build of it.

use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use crate::{Process, free_ports};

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

    /// How `policies.yml` refers to a module on disk.
    pub fn module_url(path: &Path) -> Result<String> {
        Ok(format!("file://{}", path.canonicalize()?.display()))
    }

    /// Runs `command` with this `policies.yml`, and waits until it listens.
    pub fn start(command: &mut Command, policies: &Value) -> Result<Self> {
        let (folder, [port, readiness_port]) = (TempDir::new()?, free_ports()?);
        std::fs::write(folder.path().join("policies.yml"), policies.to_string())?;
        command.args(["--addr=127.0.0.1", "--policies=policies.yml", "--log-level=warn"]);
        command.args([format!("--port={port}"), format!("--readiness-probe-port={readiness_port}")]);
        let process = Process::start(command, folder.path())?;
        let start = Instant::now();
        while let Err(error) = TcpStream::connect(("127.0.0.1", port)) {
            (start.elapsed() < STARTUP).then_some(()).ok_or(error).context("policy-server did not start")?;
            std::thread::sleep(Duration::from_millis(50));
        }
        Ok(Self { port, _process: process, _folder: folder })
    }
}
