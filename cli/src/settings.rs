//! Reads settings from a plain file or from Kubewarden policy objects.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use pod_placement_core::Settings;
use serde_json::Value;

use crate::input::{self, Origin};

const POLICY_KINDS: [&str; 2] = ["ClusterAdmissionPolicy", "AdmissionPolicy"];

/// Settings that have passed the policy's checks.
pub struct Loaded {
    pub origin: Origin,
    pub written: Value,
    pub settings: Settings,
}

/// Every set of settings in the file.
pub fn read_all(path: &Path) -> Result<Vec<Loaded>> {
    let mut found = Vec::new();
    for document in input::documents(path)? {
        let (value, origin) = (document.value(), document.origin);
        let value = match value["kind"].as_str() {
            None => value,
            Some(kind) if POLICY_KINDS.contains(&kind) => value["spec"]["settings"].clone(),
            Some(_) => continue,
        };
        let settings = pod_placement::read_settings(&serde_json::to_vec(&value)?);
        let settings = settings.map_err(|fault| anyhow!("{origin}: invalid settings: {fault}"))?;
        found.push(Loaded { origin, written: value, settings });
    }
    ensure!(
        !found.is_empty(),
        "{}: it holds neither settings, such as highAvailability: true, nor a ClusterAdmissionPolicy",
        path.display()
    );
    Ok(found)
}

/// The file's one set of settings.
pub fn read(path: &Path) -> Result<Loaded> {
    let mut found = read_all(path)?;
    if let Some(second) = found.get(1) {
        bail!("{}: a second set of settings; this command takes one at a time", second.origin);
    }
    Ok(found.remove(0))
}
