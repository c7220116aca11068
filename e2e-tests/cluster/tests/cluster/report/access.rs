//! Reading a live cluster: in pages, and with few rights.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use pod_placement_cli::explain;
use pod_placement_cluster_tests::objects::{app, merged, namespace, node};
use pod_placement_cluster_tests::{ControlPlane, eventually};
use pod_placement_model::meaning::ZONE;
use serde_json::{Value, json};

use super::{report, run};

const RBAC: &str = "rbac.authorization.k8s.io";
/// More than one page.
const NODES: usize = 510;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn reads_every_page_and_what_its_rights_allow() -> Result<()> {
    let cluster = ControlPlane::start().await?;
    cluster
        .create_all([namespace("shop", json!({})), node("a1", json!({ZONE: "a"})), node("a2", json!({ZONE: "a"}))])
        .await?;
    cluster.run(&app("web").within("shop").one_per_node().replicas("Deployment", 2)).await?;
    let add = async |index| cluster.create(&node(&format!("b{index}"), json!({ZONE: "b"}))).await.map(drop);
    stream::iter(0..NODES).map(add).buffer_unordered(8).try_collect::<()>().await?;

    let admin = cluster.kubeconfig()?;
    let (whole, code) = report(&admin, &["--context", "test"]).await?;
    assert_eq!((&whole["zones"][1]["nodes"], &whole["notes"], code), (&json!(NODES), &json!([]), 1));
    assert_eq!(report(&admin, &["-n", "default"]).await?.1, 0);

    cluster
        .create(
            &app("nightly")
                .within("shop")
                .spec(json!({"nodeSelector": {ZONE: "c"}, "restartPolicy": "Never"}))
                .kind("CronJob"),
        )
        .await?;
    let (explained, code) = run(explain::run, &["cj/nightly", "--kubeconfig", &admin.to_string_lossy()]).await?;
    assert_eq!((&explained["pending"][0]["groups"][0]["code"], code), (&json!("selection"), 1));

    let viewer = impersonating(&admin, "viewer")?;
    let refusal = async |words| report(&viewer, words).await.map_or_else(|error| error.to_string(), |_| String::new());
    assert!(refusal(&[]).await.contains("no right to list nodes"));

    cluster.create_all(right_to_list("nodes", None).into_iter().chain(right_to_list("pods", Some("shop")))).await?;
    let partial = eventually(|| async {
        let (partial, code) = report(&viewer, &["-n", "shop"]).await?;
        ensure!(code == 1, "{partial}");
        Ok(partial)
    });
    let partial = partial.await?;
    assert_eq!(partial["workloads"][0]["zones"], whole["workloads"][0]["zones"]);
    assert!(partial["notes"].to_string().contains("no right to list persistentvolumes"), "{partial:#}");
    assert!(refusal(&[]).await.contains("no right to list pods cluster-wide"));
    Ok(())
}

fn impersonating(kubeconfig: &Path, user: &str) -> Result<PathBuf> {
    let mut fields: Value = serde_json::from_slice(&std::fs::read(kubeconfig)?)?;
    fields["users"][0]["user"]["as"] = user.into();
    let path = kubeconfig.with_file_name(user);
    std::fs::write(&path, fields.to_string())?;
    Ok(path)
}

fn right_to_list(resource: &str, namespace: Option<&str>) -> [Value; 2] {
    let kind = if namespace.is_some() { "Role" } else { "ClusterRole" };
    let head = json!({"apiVersion": format!("{RBAC}/v1"), "metadata": {"name": resource, "namespace": namespace}});
    let role = json!({"kind": kind, "rules": [{"apiGroups": [""], "resources": [resource], "verbs": ["list"]}]});
    let binding = json!({
        "kind": format!("{kind}Binding"), "roleRef": {"apiGroup": RBAC, "kind": kind, "name": resource},
        "subjects": [{"apiGroup": RBAC, "kind": "User", "name": "viewer"}],
    });
    [merged(head.clone(), role), merged(head, binding)]
}
