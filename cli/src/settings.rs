//! Reads settings from a plain file or from Kubewarden policy objects.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use crate::Policy;
use crate::input::{self, Origin};

const POLICY_KINDS: [&str; 2] = ["ClusterAdmissionPolicy", "AdmissionPolicy"];

/// Every set of settings in the file, each checked by the policy.
pub fn read_all(policy: &dyn Policy, path: &Path) -> Result<Vec<(Origin, Value)>> {
    let mut found = Vec::new();
    for document in input::documents(path)? {
        let (value, origin) = (document.value(), document.origin);
        let value = match value["kind"].as_str() {
            None => value,
            Some(kind) if POLICY_KINDS.contains(&kind) => value["spec"]["settings"].clone(),
            Some(_) => continue,
        };
        if let Some(fault) = policy.fault_in(&value)? {
            bail!("{origin}: invalid settings: {fault}");
        }
        found.push((origin, value));
    }
    ensure!(
        !found.is_empty(),
        "{}: it holds neither settings, such as highAvailability: true, nor a ClusterAdmissionPolicy",
        path.display()
    );
    Ok(found)
}

/// The file's one set of settings.
pub fn read(policy: &dyn Policy, path: &Path) -> Result<Value> {
    let mut found = read_all(policy, path)?;
    if let Some((origin, _)) = found.get(1) {
        bail!("{origin}: a second set of settings; preview takes one at a time");
    }
    Ok(found.remove(0).1)
}
