//! What still works, and what is refused, while the policy server is down.

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use pod_placement_cluster_tests::manifests::{confined, generated, kustomized};
use pod_placement_cluster_tests::objects::{App, app, namespace, node};
use pod_placement_cluster_tests::{ControlPlane, Webhook, eventually};
use serde_json::{Value, json};

use crate::assert_refused;

const UNREACHABLE: &str = "failed calling webhook";

/// Objects that were made while the server was up.
struct Running {
    namespace: &'static str,
    deployment: Value,
    cron_job: Value,
    daemon_set: Value,
    pod: Value,
    /// Admitted, and held back from the scheduler.
    gated: Value,
}

impl Running {
    async fn start(cluster: &ControlPlane, namespace: &'static str) -> Result<Self> {
        let named = |name| app(name).within(namespace);
        let running = Self {
            namespace,
            deployment: named("web").replicas("Deployment", 3),
            cron_job: named("nightly").spec(json!({"restartPolicy": "Never"})).kind("CronJob"),
            daemon_set: named("agent").kind("DaemonSet"),
            pod: named("single").kind("Pod"),
            gated: named("gated").spec(json!({"schedulingGates": [{"name": "example.com/wait"}]})).kind("Pod"),
        };
        cluster.create_all([running.cron_job.clone(), running.gated.clone()]).await?;
        try_join_all([&running.deployment, &running.daemon_set, &running.pod].map(|it| cluster.run(it))).await?;
        Ok(running)
    }

    fn app(&self, name: &str) -> App {
        app(name).within(self.namespace)
    }

    /// Under any settings.
    async fn assert_upkeep_works(&self, cluster: &ControlPlane) -> Result<()> {
        for (subresource, replicas) in [("/scale", 2), ("", 1)] {
            cluster.patch(&self.deployment, subresource, json!({"spec": {"replicas": replicas}})).await?.accepted()?;
            assert_eq!(cluster.placement(&self.deployment).await?.nodes().len(), replicas);
        }
        for object in [&self.pod, &self.deployment, &self.daemon_set, &self.cron_job] {
            cluster.patch(object, "", json!({"metadata": {"annotations": {"seen": "yes"}}})).await?.accepted()?;
        }
        cluster.patch(&self.cron_job, "", json!({"spec": {"suspend": true}})).await?.accepted()?;

        cluster.patch(&self.gated, "", json!({"spec": {"schedulingGates": null}})).await?.accepted()?;
        assert_eq!(cluster.placement(&self.gated).await?.nodes().len(), 1);

        let agents = cluster.placement(&self.daemon_set).await?;
        cluster.delete(&agents.pods[0]).await?;
        eventually(|| async {
            let replaced = cluster.placement(&self.daemon_set).await?;
            ensure!(replaced.uids() != agents.uids() && replaced.pending() == 0, "no new agent");
            Ok(())
        })
        .await
    }
}

async fn cluster_with(namespaces: &[&str]) -> Result<ControlPlane> {
    let cluster = ControlPlane::start().await?;
    cluster.create_all(["a", "b"].map(|zone| node(zone, json!({"topology.kubernetes.io/zone": zone})))).await?;
    cluster.create_all(namespaces.iter().map(|name| namespace(name, json!({})))).await?;
    Ok(cluster)
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn under_soft_rules_everything_works() -> Result<()> {
    let cluster = cluster_with(&[]).await?;
    let policies = cluster.deploy(&generated(&json!({"highAvailability": true, "capacity": "Deny"}))?).await?;
    let running = Running::start(&cluster, "default").await?;
    let hanging = try_join_all(policies.into_iter().map(Webhook::hang)).await?;

    // Each of its creation, its pod's and the binding waits out a timeout.
    let patient = running.app("patient").replicas("ReplicaSet", 1);
    assert_eq!(cluster.run(&patient).await?.nodes().len(), 1);

    drop(hanging);
    running.assert_upkeep_works(&cluster).await?;
    let unspread = cluster.run(&running.app("new").replicas("Deployment", 3)).await?;
    assert_eq!(unspread.nodes().len(), 3);
    assert_eq!(unspread.pods[0]["spec"]["topologySpreadConstraints"], Value::Null);
    assert_eq!(cluster.roll_out(&running.deployment, "web:2").await?.nodes().len(), 1);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a control plane: make test-cluster"]
async fn under_limits_only_new_placement_is_refused() -> Result<()> {
    let cluster = cluster_with(&["shipped", "storage", "ci-7", "ci-77"]).await?;
    let settings = json!({
        "highAvailability": true, "capacity": "Warn", "tolerations": {"allow": "[]"},
        "exempt": {"namespaces": ["storage", "ci-?", "shipped*"]},
    });
    let printed = cluster.deploy(&generated(&settings)?).await?;
    let limit = json!({"tolerations": settings["tolerations"]});
    let shipped = cluster.deploy(&confined(kustomized(&limit)?, "shipped")).await?;
    let running = [Running::start(&cluster, "default").await?, Running::start(&cluster, "shipped").await?];
    drop((printed, shipped));

    for running in &running {
        running.assert_upkeep_works(&cluster).await?;
        cluster.patch(&running.deployment, "/scale", json!({"spec": {"replicas": 5}})).await?.accepted()?;

        for kind in ["Pod", "Deployment", "DaemonSet"] {
            assert_refused(&cluster.dry_run(&running.app("new").kind(kind)).await?, UNREACHABLE);
        }
        assert_refused(&cluster.set_image(&running.deployment, "web:2").await?, UNREACHABLE);
        let bolder = json!({"spec": {"tolerations": [{"operator": "Exists"}]}});
        assert_refused(&cluster.patch(&running.pod, "", bolder.clone()).await?, UNREACHABLE);
        let bolder_jobs = json!({"spec": {"jobTemplate": {"spec": {"template": bolder}}}});
        assert_refused(&cluster.patch(&running.cron_job, "", bolder_jobs).await?, UNREACHABLE);
    }
    for exempt in ["kube-system", "storage", "ci-7"] {
        assert_eq!(cluster.run(&app("free").within(exempt).kind("Pod")).await?.nodes().len(), 1);
    }
    assert_refused(&cluster.dry_run(&app("new").within("ci-77").kind("Pod")).await?, UNREACHABLE);
    Ok(())
}
