//! What `kubectl apply -k deploy` would send.

use std::process::Command;

use anyhow::{Result, ensure};
use pod_placement_cli::input;
use pod_placement_cluster_tests::objects::merged;
use pod_placement_cluster_tests::{ControlPlane, eventually};
use pod_placement_e2e::{Module, corpus, in_repository, yaml_file};
use pod_placement_harness::Policy;
use serde_json::{Value, json};

/// Renders a copy of `deploy/` with these settings in `policy.yaml`.
fn rendered(settings: &Value) -> Result<Vec<Value>> {
    let folder = tempfile::tempdir()?;
    for entry in std::fs::read_dir(in_repository("deploy"))? {
        let entry = entry?;
        std::fs::copy(entry.path(), folder.path().join(entry.file_name()))?;
    }
    let mut policy = yaml_file("deploy/policy.yaml")?;
    policy["spec"]["settings"] = settings.clone();
    std::fs::write(folder.path().join("policy.yaml"), policy.to_string())?;

    let output = folder.path().join("rendered.yaml");
    ensure!(
        Command::new("kubectl").arg("kustomize").arg(folder.path()).arg("--output").arg(&output).status()?.success()
    );
    Ok(input::documents(&output)?.into_iter().map(|document| document.value()).collect())
}

#[test]
#[ignore = "needs kubectl: make test-cluster"]
fn the_kustomization_gives_all_three_instances_the_same_settings() -> Result<()> {
    let settings = yaml_file("examples/tenant-pools.yaml")?;
    let policies: Vec<_> =
        rendered(&settings)?.into_iter().filter(|object| object["kind"] == "ClusterAdmissionPolicy").collect();
    assert_eq!(policies.len(), 3);
    for spec in policies.iter().map(|policy| &policy["spec"]) {
        let mutate = (spec["mutating"] == false).then_some(false);
        assert_eq!(spec["settings"], merged(settings.clone(), json!({"mutate": mutate})));
        assert_eq!(Module::built().fault_in(&spec["settings"])?, None);
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn the_api_server_accepts_every_object() -> Result<()> {
    let Some(folder) = corpus() else { return Ok(()) };
    let cluster = ControlPlane::start().await?;
    cluster.create(&input::documents(&folder.join("clusteradmissionpolicy.crd.yml"))?[0].value()).await?;
    for object in rendered(&yaml_file("deploy/policy.yaml")?["spec"]["settings"])? {
        // A field that the schema does not know would come back as a warning.
        assert_eq!(eventually(|| cluster.create(&object)).await?.warnings, [""; 0], "{object}");
    }
    Ok(())
}
