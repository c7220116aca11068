//! Child processes that end with their owner.

use std::fs::File;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use anyhow::{Context, Result};

const LOG_LINES_SHOWN: usize = 15;

/// A child process that is killed when this is dropped.
pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    /// Logs to a file in `folder`, which is also its working directory.
    pub fn start(command: &mut Command, folder: &Path) -> Result<Self> {
        let program = PathBuf::from(command.get_program());
        let log = folder.join(program.file_name().unwrap_or_default()).with_extension("log");
        let file = File::create(&log)?;
        let child =
            command.current_dir(folder).env("RUST_BACKTRACE", "0").stdout(file.try_clone()?).stderr(file).spawn();
        Ok(Self { child: child.with_context(|| format!("cannot start {}", program.display()))?, log })
    }

    /// False once it has ended.
    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(Some(status)) = self.child.try_wait() {
            let log = std::fs::read_to_string(&self.log).unwrap_or_default();
            let lines: Vec<_> = log.lines().collect();
            eprintln!(
                "{} ended early, {status}:\n{}",
                self.log.display(),
                lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n")
            );
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Distinct loopback ports that are free now.
pub fn free_ports<const COUNT: usize>() -> Result<[u16; COUNT]> {
    let listeners = (0..COUNT).map(|_| TcpListener::bind("127.0.0.1:0")).collect::<Result<Vec<_>, _>>()?;
    let mut ports = [0; COUNT];
    for (port, listener) in ports.iter_mut().zip(&listeners) {
        *port = listener.local_addr()?.port();
    }
    Ok(ports)
}
