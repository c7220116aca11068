//! One small cluster among many on a real control plane.
//!
//! Its pods have a namespace, and its nodes a label, of their own. The workload gets one more hard
//! constraint, on that label, which counts no pods. The scheduler then neither uses the other nodes nor
//! takes them for domains, whatever the workload's `nodeAffinityPolicy`.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pod_placement_cli::request::text;
use pod_placement_cluster_tests::objects::{app, merged, namespace};
use pod_placement_cluster_tests::{Api, eventually};
use pod_placement_model::meaning::{HOSTNAME, items};
use pod_placement_model::shortage::{Simulation, replicas_of};
use serde_json::{Value, json};

use super::trial::{Progress, Stage};

const BETWEEN_LOOKS: Duration = Duration::from_millis(400);
/// For the scheduler and the controllers to take a step that the model does not foresee.
const QUIET: Duration = Duration::from_secs(2);

pub struct Fenced<'a> {
    api: &'a Api,
    name: &'a str,
    objects: Vec<Value>,
    /// As it was last applied.
    workload: Option<Value>,
    has_pending_pods: bool,
}

impl<'a> Fenced<'a> {
    pub async fn open(api: &'a Api, name: &'a str) -> Result<Self> {
        api.create(&namespace(name, json!({}))).await?;
        Ok(Self { api, name, objects: Vec::new(), workload: None, has_pending_pods: false })
    }

    /// Removes what would slow the scheduler down for the other clusters.
    pub async fn close(self) -> Result<()> {
        if let Some(workload) = self.workload.as_ref().filter(|_| self.has_pending_pods) {
            self.api.delete(workload).await?;
        }
        let nodes = format!("/api/v1/nodes?labelSelector={}", self.name);
        self.api.send("DELETE", &nodes, &Value::Null).await?.accepted().map(drop)
    }

    /// Keeps a pod with this spec on the cluster's own nodes.
    pub fn fence(&self, spec: &mut Value) {
        let constraints = &mut spec["topologySpreadConstraints"];
        let fence = json!({"topologyKey": self.name, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"});
        *constraints = items(constraints).iter().cloned().chain([fence]).collect();
    }

    fn path_of(&self, workload: &Value) -> String {
        format!("/apis/apps/v1/namespaces/{}/{}s/web", self.name, text(&workload["kind"]).to_lowercase())
    }

    /// Once the scheduler has bound a pod to the newest node, it has seen the earlier nodes and pods.
    async fn wait_for_the_scheduler(&self, newest: &Value) -> Result<()> {
        let spec =
            json!({"nodeSelector": {HOSTNAME: newest["metadata"]["name"]}, "tolerations": [{"operator": "Exists"}]});
        self.api.run(&app("scout").within(self.name).spec(spec).kind("Pod")).await.map(drop)
    }
}

impl Stage for Fenced<'_> {
    async fn add(&mut self, objects: &[Value]) -> Result<()> {
        let labelled = |object: &Value| match object["kind"] == "Node" {
            true => merged(object.clone(), json!({"metadata": {"labels": {self.name: "own"}}})),
            false => object.clone(),
        };
        self.api.create_all(objects.iter().map(labelled)).await?;
        self.objects.extend_from_slice(objects);
        match objects.iter().rfind(|object| object["kind"] == "Node") {
            Some(newest) if self.workload.is_none() => self.wait_for_the_scheduler(newest).await,
            _ => Ok(()),
        }
    }

    async fn apply(&mut self, workload: &Value) -> Result<()> {
        let mut workload = workload.clone();
        self.fence(&mut workload["spec"]["template"]["spec"]);
        match &self.workload {
            Some(_) => self.api.send("PUT", &self.path_of(&workload), &workload).await?.accepted()?,
            None => self.api.create(&workload).await?,
        };
        self.workload = Some(workload);
        Ok(())
    }

    async fn remove(&mut self) -> Result<()> {
        match self.workload.take() {
            Some(workload) => self.api.remove(&workload).await,
            None => Ok(()),
        }
    }

    async fn settled(&mut self, workload: &Value, goal: fn(&Progress) -> bool) -> Result<Progress> {
        let last_change = Mutex::new((Vec::new(), Instant::now()));
        let look = || async {
            tokio::time::sleep(BETWEEN_LOOKS).await;
            let mut pods = self.api.pods_of(workload).await?;
            pods.iter_mut().for_each(|pod| pod["kind"] = "Pod".into());
            ensure!(pods.len() >= replicas_of(workload) && pods.iter().all(is_dealt_with), "pods are on their way");
            let progress = Progress::of(workload, pods);
            let mut last_change = last_change.lock().expect("nothing panics with the lock");
            if last_change.0 != progress.pods {
                *last_change = (progress.pods.clone(), Instant::now());
            }
            // A busy scheduler may retry a pod much later, so the model must agree that nothing is left to do.
            let is_stuck = progress.pods.iter().any(is_turned_away)
                && last_change.1.elapsed() > QUIET
                && !Simulation::would_go_on(
                    &self.objects,
                    workload,
                    &Vec::from_iter(progress.pods.iter().map(unfenced)),
                );
            ensure!(progress.is_done() || is_stuck, "the pods are still changing");
            progress.require(goal)
        };
        let progress = eventually(look).await?;
        self.has_pending_pods = !progress.is_done();
        Ok(progress)
    }
}

fn unfenced(pod: &Value) -> Value {
    let mut pod = pod.clone();
    pod["spec"]["topologySpreadConstraints"].as_array_mut().map(Vec::pop);
    pod
}

fn is_turned_away(pod: &Value) -> bool {
    items(&pod["status"]["conditions"]).iter().any(|condition| condition["reason"] == "Unschedulable")
}

fn is_dealt_with(pod: &Value) -> bool {
    (pod["status"]["phase"] == "Running" || is_turned_away(pod)) && pod["metadata"]["deletionTimestamp"].is_null()
}
