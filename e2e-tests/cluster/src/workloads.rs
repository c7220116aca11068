//! Runs workloads, and reports where their pods land.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;
use kube::runtime::watcher::{self, Event, watcher};
use pod_placement_core::kubernetes::names::DELETION_COST;
use pod_placement_harness::request::{template_of, text};
use pod_placement_model::meaning::items;
use serde_json::{Value, json};

use crate::{Api, PATIENCE, eventually};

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

    /// Of the pods that have one, highest first.
    pub fn deletion_costs(&self) -> Vec<i32> {
        let costs =
            self.pods.iter().filter_map(|pod| text(&pod["metadata"]["annotations"][DELETION_COST]).parse().ok());
        let mut costs: Vec<_> = costs.collect();
        costs.sort_unstable_by_key(|&cost| Reverse(cost));
        costs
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

    /// Changes the number of replicas, and waits for the pods to come or go.
    pub async fn scale(&self, workload: &Value, replicas: usize) -> Result<Placement> {
        self.set_replicas(workload, replicas).await?;
        self.placement(workload).await
    }

    async fn set_replicas(&self, workload: &Value, replicas: usize) -> Result<()> {
        self.patch(workload, "/scale", json!({"spec": {"replicas": replicas}})).await?.accepted().map(drop)
    }

    /// Scales up, and gives the time from the creation of the first new pod to the binding of the last.
    pub async fn time_to_bind(&self, workload: &Value, replicas: usize) -> Result<Duration> {
        let pods = kube::Api::<Pod>::namespaced(self.client(), text(&workload["metadata"]["namespace"]));
        let mut events = watcher(pods, watcher::Config::default().labels(&selector_of(workload))).boxed();
        let (mut bound, mut first_creation) = (BTreeSet::new(), None);
        while bound.len() < replicas {
            match tokio::time::timeout(PATIENCE, events.try_next()).await??.context("the watch ended")? {
                Event::InitApply(pod) => bound.extend(pod.uid()),
                Event::InitDone => self.set_replicas(workload, replicas).await?,
                Event::Apply(pod) if pod.spec.as_ref().is_some_and(|spec| spec.node_name.is_some()) => {
                    bound.extend(pod.uid());
                }
                Event::Apply(_) => first_creation = first_creation.or(Some(Instant::now())),
                Event::Init | Event::Delete(_) => {}
            }
        }
        Ok(first_creation.context("no pod was created")?.elapsed())
    }

    /// Evicts some of a workload's pods, and waits for their replacements to be placed.
    pub async fn evict(&self, workload: &Value, pods: &[Value]) -> Result<Placement> {
        for pod in pods {
            let (namespace, name) = (text(&pod["metadata"]["namespace"]), text(&pod["metadata"]["name"]));
            let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}});
            let path = format!("/api/v1/namespaces/{namespace}/pods/{name}/eviction");
            self.send("POST", &path, &eviction).await?.accepted()?;
        }
        let evicted = Placement { pods: pods.to_vec() };
        eventually(|| async {
            let placed = self.placement(workload).await?;
            ensure!(placed.uids().is_disjoint(&evicted.uids()), "an evicted pod is still there");
            Ok(placed)
        })
        .await
    }

    /// Makes it seem that these pods became Ready so much earlier. A ReplicaSet removes pods that are seconds old
    /// newest first, which would undo a scale-up exactly.
    pub async fn age(&self, pods: &[Value], time: Duration) -> Result<()> {
        for pod in pods {
            let ready = items(&pod["status"]["conditions"]).iter().find(|each| each["type"] == "Ready");
            let since = ready.and_then(|ready| text(&ready["lastTransitionTime"]).parse().ok());
            // Real pods take different times to start, and only a tie is settled by the time of creation.
            let since = since.unwrap_or_else(|| Timestamp::now() - Duration::from_secs(fastrand::u64(..60))) - time;
            let ready = json!({"type": "Ready", "status": "True", "lastTransitionTime": format!("{since:.0}")});
            self.patch(pod, "/status", json!({"status": {"conditions": [ready]}})).await?.accepted()?;
        }
        Ok(())
    }

    /// The pods that have the labels of this Pod or workload's template.
    pub async fn pods_of(&self, object: &Value) -> Result<Vec<Value>> {
        // From the watch cache: etcd would read every pod in the namespace.
        let query = format!("labelSelector={}&resourceVersion=0", selector_of(object));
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

fn selector_of(object: &Value) -> String {
    let labels = template_of(object)["metadata"]["labels"].as_object().into_iter().flatten();
    labels.map(|(key, value)| format!("{key}={}", text(value))).collect::<Vec<_>>().join(",")
}
