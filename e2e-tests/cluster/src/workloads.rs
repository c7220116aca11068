//! Runs workloads, and reports where their pods land.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Result, ensure};
use pod_placement_cli::request::{template_of, text};
use pod_placement_model::meaning::items;
use serde_json::{Value, json};

use crate::{Api, eventually};

/// Longer than the scheduler waits before its first retries.
const SCHEDULER_BACKOFF: Duration = Duration::from_secs(5);

/// The pods of one workload, once the scheduler has dealt with each.
#[derive(Debug)]
pub struct Placement {
    /// The Pod objects.
    pub pods: Vec<Value>,
}

impl Placement {
    /// The node of each bound pod, sorted.
    pub fn nodes(&self) -> Vec<&str> {
        let mut nodes: Vec<_> = self.pods.iter().filter_map(|pod| pod["spec"]["nodeName"].as_str()).collect();
        nodes.sort_unstable();
        nodes
    }

    /// How many pods each group of nodes has.
    pub fn count_by<'a, K: Ord>(&'a self, group: impl Fn(&'a str) -> K) -> BTreeMap<K, usize> {
        let mut counts = BTreeMap::new();
        for node in self.nodes() {
            *counts.entry(group(node)).or_default() += 1;
        }
        counts
    }

    /// How many pods the scheduler found no node for.
    pub fn pending(&self) -> usize {
        self.pods.len() - self.nodes().len()
    }

    /// Changes if any pod is replaced.
    pub fn uids(&self) -> BTreeSet<&str> {
        self.pods.iter().map(|pod| text(&pod["metadata"]["uid"])).collect()
    }
}

impl Api {
    /// Creates a Pod or workload, and waits for its pods to be placed.
    pub async fn run(&self, object: &Value) -> Result<Placement> {
        self.create(object).await?;
        self.placement(object).await
    }

    /// Changes the image, and waits for every pod to be replaced.
    pub async fn roll_out(&self, workload: &Value, image: &str) -> Result<Placement> {
        self.set_image(workload, image).await?.accepted()?;
        self.placement(workload).await
    }

    /// Changes the image, as `kubectl set image` does.
    pub async fn set_image(&self, workload: &Value, image: &str) -> Result<crate::Reply> {
        let mut containers = template_of(workload)["spec"]["containers"].clone();
        containers[0]["image"] = image.into();
        self.patch(workload, "", json!({"spec": {"template": {"spec": {"containers": containers}}}})).await
    }

    /// The pods that have the labels of this Pod or workload's template.
    pub async fn pods_of(&self, object: &Value) -> Result<Vec<Value>> {
        let labels = template_of(object)["metadata"]["labels"].as_object().into_iter().flatten();
        let selector: Vec<_> = labels.map(|(key, value)| format!("{key}={}", text(value))).collect();
        // From the watch cache: etcd would read every pod in the namespace.
        let query = format!("labelSelector={}&resourceVersion=0", selector.join(","));
        self.list(&format!("/api/v1/namespaces/{}/pods?{query}", text(&object["metadata"]["namespace"]))).await
    }

    /// Waits until the stored object has all its pods, on its current image, each bound or unschedulable.
    pub async fn placement(&self, object: &Value) -> Result<Placement> {
        let placed = self.first_verdicts(object).await?;
        if placed.pending() == 0 || self.get(object).await?["metadata"]["generation"] == 1 {
            return Ok(placed);
        }
        // A new pod may have been turned away only because an old one had yet to go.
        tokio::time::sleep(SCHEDULER_BACKOFF).await;
        self.first_verdicts(object).await
    }

    async fn first_verdicts(&self, object: &Value) -> Result<Placement> {
        let image = |object: &Value| template_of(object)["spec"]["containers"][0]["image"].clone();
        eventually(|| async {
            let (stored, name) = (self.get(object).await?, &object["metadata"]["name"]);
            let status = &stored["status"];
            let wanted = match text(&stored["kind"]) {
                "Pod" | "Job" => 1,
                _ if status["observedGeneration"] != stored["metadata"]["generation"] => {
                    anyhow::bail!("{name} is not yet seen")
                }
                "DaemonSet" => status["desiredNumberScheduled"].as_u64().unwrap_or(0),
                _ => stored["spec"]["replicas"].as_u64().unwrap_or(0),
            };
            let mut pods = self.pods_of(object).await?;
            ensure!(pods.len() as u64 == wanted, "{name} has {} of {wanted} pods: {status}", pods.len());
            for pod in &mut pods {
                (pod["apiVersion"], pod["kind"]) = ("v1".into(), "Pod".into());
                let unschedulable =
                    items(&pod["status"]["conditions"]).iter().any(|each| each["reason"] == "Unschedulable");
                let settled =
                    pod["status"]["phase"] == "Running" || (unschedulable && pod["spec"]["nodeName"].is_null());
                let current = image(pod) == image(&stored) && pod["metadata"]["deletionTimestamp"].is_null();
                ensure!(settled && current, "{} is not placed: {}", pod["metadata"]["name"], pod["status"]);
            }
            Ok(Placement { pods })
        })
        .await
    }

    /// Deletes a workload, and waits for its pods to go.
    pub async fn remove(&self, workload: &Value) -> Result<()> {
        self.delete(workload).await?;
        eventually(|| async {
            ensure!(self.pods_of(workload).await?.is_empty(), "{} still has pods", workload["metadata"]["name"]);
            Ok(())
        })
        .await
    }
}
