//! The two ways to deploy the policy, as the objects that `kubectl apply` would send.

use std::process::Command;

use anyhow::{Result, anyhow, ensure};
use pod_placement_cli::input;
use pod_placement_cli::manifests::{Target, for_settings};
use pod_placement_e2e::{in_repository, yaml_file};
use serde_json::Value;

/// What `pod-placement manifests` prints.
pub fn generated(written: &Value) -> Result<Vec<Value>> {
    let settings = pod_placement::read_settings(&serde_json::to_vec(written)?).map_err(|fault| anyhow!("{fault}"))?;
    Ok(for_settings(&settings, written, &Target::default())?.into_iter().map(|manifest| manifest.object).collect())
}

/// A copy of `deploy/` with these settings in `policy.yaml`, through `kubectl kustomize`.
pub fn kustomized(settings: &Value) -> Result<Vec<Value>> {
    let folder = tempfile::tempdir()?;
    for entry in std::fs::read_dir(in_repository("deploy"))? {
        let entry = entry?;
        std::fs::copy(entry.path(), folder.path().join(entry.file_name()))?;
    }
    let mut policy = yaml_file("deploy/policy.yaml")?;
    policy["spec"]["settings"] = settings.clone();
    std::fs::write(folder.path().join("policy.yaml"), policy.to_string())?;

    let output = folder.path().join("rendered.yaml");
    let status = Command::new("kubectl").arg("kustomize").arg(folder.path()).arg("--output").arg(&output).status()?;
    ensure!(status.success(), "kubectl kustomize failed");
    Ok(input::documents(&output)?.into_iter().map(|document| document.value()).collect())
}

/// The same objects for one namespace only, so that several deployments can share a control plane.
pub fn confined(mut objects: Vec<Value>, namespace: &str) -> Vec<Value> {
    for policy in objects.iter_mut().filter(|object| is_policy(object)) {
        policy["spec"]["namespaceSelector"] = super::only_in(namespace)["namespaceSelector"].take();
    }
    objects
}

/// As against RBAC.
pub fn is_policy(object: &Value) -> bool {
    object["kind"] == "ClusterAdmissionPolicy"
}
