//! What a new pod waits for in the API server: with no admission, with Kubernetes' own
//! MutatingAdmissionPolicy making the same edit, and with the policy behind policy-server.

use std::time::Duration;

use anyhow::{Result, ensure};
use pod_placement_cluster_tests::manifests::{confined, generated, kustomized};
use pod_placement_cluster_tests::objects::namespace;
use pod_placement_cluster_tests::{ControlPlane, eventually};
use pod_placement_e2e::samples::{self, SIZES};
use pod_placement_e2e::{PolicyServer, merged};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::medians;

/// Each contender has a namespace of its own.
const NAMESPACES: [&str; 4] = ["none", "built-in", "printed", "shipped"];
const EDITED: [&str; 3] = ["/metadata/annotations", "/spec/affinity", "/spec/topologySpreadConstraints"];
const BETA_API: [&str; 2] =
    ["--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true"];

pub fn report() -> Result<()> {
    if PolicyServer::program().is_none() {
        println!("\nSKIPPED: the times through the API server need POLICY_SERVER=PATH");
        return Ok(());
    }
    let runtime = Runtime::new()?;
    let cluster = runtime.block_on(ControlPlane::with_flags(&BETA_API))?;
    let _policies = runtime.block_on(async {
        let [_, built_in, printed, shipped] = NAMESPACES;
        let settings = json!({"highAvailability": true});
        cluster.create_all(NAMESPACES.map(|name| namespace(name, json!({})))).await?;
        let objects = [confined(kustomized(&settings)?, shipped), confined(generated(&settings)?, printed)];
        let policies = cluster.deploy(&objects.concat()).await?;

        let edit = edit_in(&cluster, printed).await?;
        cluster.create_all(built_in_policy(&edit, built_in)).await?;
        eventually(|| async {
            ensure!(edit_in(&cluster, built_in).await? == edit, "MutatingAdmissionPolicy makes another edit");
            Ok(())
        })
        .await?;
        anyhow::Ok(policies)
    })?;

    println!(
        "\n| A new pod, through the API server | No admission | MutatingAdmissionPolicy | `manifests` | `deploy/` \
         | Added delay, `manifests` / MutatingAdmissionPolicy |\n| --- |{}",
        " ---: |".repeat(5)
    );
    for (size, bytes) in &SIZES[..2] {
        let pods = NAMESPACES.map(|name| pod(*bytes, name));
        let create = |contender: usize| runtime.block_on(cluster.dry_run(&pods[contender]))?.accepted().map(drop);
        let [none, built_in, printed, shipped] = medians(Duration::from_secs(20), create)?;
        let ratio = printed.saturating_sub(none).div_duration_f64(built_in.saturating_sub(none));
        println!("| {size} | {none:.1?} | {built_in:.1?} | {printed:.1?} | {shipped:.1?} | {ratio:.2} |");
    }
    Ok(())
}

/// As a controller sends it. The API server writes `managedFields` itself.
fn pod(bytes: usize, namespace: &str) -> Value {
    merged(samples::pod(bytes), json!({"metadata": {"namespace": namespace, "managedFields": null}}))
}

/// What a pod of this namespace has at each of the edited paths.
async fn edit_in(cluster: &ControlPlane, namespace: &str) -> Result<[Value; 3]> {
    let admitted = cluster.dry_run(&pod(0, namespace)).await?.accepted()?.body;
    let edit = EDITED.map(|path| admitted.pointer(path).cloned().unwrap_or_default());
    ensure!(!edit.contains(&Value::Null), "a pod in {namespace} was not edited");
    Ok(edit)
}

/// It adds the edit as a constant, which is the least work that such a policy could do.
fn built_in_policy(edit: &[Value; 3], namespace: &str) -> [Value; 2] {
    let add = |(path, value)| format!("JSONPatch{{op: 'add', path: '{path}', value: {}}}", as_cel(value));
    let patches: Vec<_> = EDITED.into_iter().zip(edit).map(add).collect();
    let object = |kind: &str, spec: Value| {
        let api_version = "admissionregistration.k8s.io/v1beta1";
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "spread"}, "spec": spec})
    };
    let policy = json!({
        "matchConstraints": {
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
            "resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}],
        },
        "reinvocationPolicy": "Never",
        "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": format!("[{}]", patches.join(", "))}}],
    });
    [
        object("MutatingAdmissionPolicy", policy),
        object("MutatingAdmissionPolicyBinding", json!({"policyName": "spread"})),
    ]
}

/// Kubernetes wants the values of a CEL map to be of one type, so each is made `dyn`.
fn as_cel(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Object(fields) => {
            format!("{{{}}}", joined(fields.iter().map(|(key, it)| format!("{key:?}: dyn({})", as_cel(it))).collect()))
        }
        Value::Array(items) => format!("[{}]", joined(items.iter().map(as_cel).collect())),
        scalar => scalar.to_string(),
    }
}
