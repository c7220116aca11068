//! The workload controllers, which make and remove pods until nothing more changes.

use pod_placement_harness::request::text;
use serde_json::{Value, json};

use super::scheduler::Scheduler;
use super::workload::{image_of, replicas_of};
use crate::meaning::{REQUIRED, selects};

/// A cluster with one workload. Where Kubernetes has a choice, it chooses at random.
pub struct Simulation {
    nodes: Vec<Value>,
    others: Vec<Value>,
    workload: Value,
    pods: Vec<Value>,
    random: fastrand::Rng,
}

impl Simulation {
    /// An empty cluster.
    pub fn new(seed: u64) -> Self {
        let random = fastrand::Rng::with_seed(seed);
        Self { nodes: Vec::new(), others: Vec::new(), workload: Value::Null, pods: Vec::new(), random }
    }

    /// Adds Nodes, bound Pods, claims and volumes.
    pub fn add(&mut self, objects: &[Value]) {
        for object in objects {
            if object["kind"] == "Node" { &mut self.nodes } else { &mut self.others }.push(object.clone());
        }
        self.settle();
    }

    /// Creates or updates the workload.
    pub fn apply(&mut self, workload: &Value) {
        self.workload = workload.clone();
        self.settle();
    }

    /// Deletes the workload.
    pub fn remove(&mut self) {
        (self.workload, self.pods) = (Value::Null, Vec::new());
    }

    /// The workload's.
    pub fn pods(&self) -> &[Value] {
        &self.pods
    }

    /// Whether the scheduler or a controller has a step left, once the workload has these pods.
    pub fn would_go_on(objects: &[Value], workload: &Value, pods: &[Value]) -> bool {
        let mut cluster = Self::new(0);
        cluster.add(objects);
        Self { workload: workload.clone(), pods: pods.to_vec(), ..cluster }.step()
    }

    fn settle(&mut self) {
        while !self.workload.is_null() && self.step() {}
    }

    fn step(&mut self) -> bool {
        self.make_pod() || self.bind_pod() || self.remove_pod()
    }

    fn is_new(&self, pod: &Value) -> bool {
        image_of(pod) == image_of(&self.workload["spec"]["template"])
    }

    /// `maxSurge` and `maxUnavailable`, as numbers of pods.
    fn bounds(&self) -> (usize, usize) {
        let (strategy, replicas) = (&self.workload["spec"]["strategy"], replicas_of(&self.workload));
        let hundredths = |field: &str| match &strategy["rollingUpdate"][field] {
            Value::String(percent) => percent.trim_end_matches('%').parse().unwrap_or(0) * replicas,
            count => count.as_u64().map_or(25 * replicas, |count| 100 * count as usize),
        };
        match strategy["type"] == "Recreate" {
            true => (0, replicas),
            false => (hundredths("maxSurge").div_ceil(100), hundredths("maxUnavailable") / 100),
        }
    }

    fn make_pod(&mut self) -> bool {
        let (replicas, made) = (replicas_of(&self.workload), self.pods.iter().filter(|pod| self.is_new(pod)).count());
        let must_wait = self.workload["spec"]["strategy"]["type"] == "Recreate" && made < self.pods.len();
        if must_wait || made >= replicas || self.pods.len() >= replicas + self.bounds().0 {
            return false;
        }
        let mut pod = self.workload["spec"]["template"].clone();
        let hash = image_of(&pod).replace("web:", "");
        let metadata = &mut pod["metadata"];
        let (kind, owner) = if self.workload["kind"] == "Deployment" {
            metadata["labels"]["pod-template-hash"] = hash.clone().into();
            ("ReplicaSet", format!("web-{hash}"))
        } else {
            ("StatefulSet", "web".to_owned())
        };
        metadata["name"] = format!("{owner}-{made}").into();
        metadata["namespace"] = self.workload["metadata"]["namespace"].clone();
        metadata["ownerReferences"] =
            json!([{"apiVersion": "apps/v1", "kind": kind, "name": owner, "controller": true}]);
        pod["kind"] = "Pod".into();
        self.pods.push(pod);
        true
    }

    /// As the real scheduler tends to, it takes one of the emptiest nodes.
    fn bind_pod(&mut self) -> bool {
        let node_of = |pod: &Value| self.nodes.iter().find(|node| node["metadata"]["name"] == pod["spec"]["nodeName"]);
        let bound = self.pods.iter().chain(&self.others).filter_map(|pod| Some((pod, node_of(pod)?)));
        let scheduler = Scheduler { nodes: &self.nodes, bound: bound.collect() };
        let mut random = self.random.fork();
        let choice = self.pods.iter().enumerate().filter(|(_, pod)| !is_bound(pod)).find_map(|(index, pod)| {
            let volume = self.volume_of(pod);
            let fitting =
                self.nodes.iter().filter(|node| selects(&volume, &node["metadata"]) && scheduler.admits(pod, node));
            let node = fitting.min_by_key(|node| 2 * scheduler.pods_on(node).count() + random.usize(..4))?;
            Some((index, node["metadata"]["name"].clone()))
        });
        choice.map(|(index, node)| self.pods[index]["spec"]["nodeName"] = node).is_some()
    }

    /// Where its volume is, written as a pod's node affinity.
    fn volume_of(&self, pod: &Value) -> Value {
        let find = |kind: &str, name: &str| {
            self.others.iter().find(|object| object["kind"] == kind && object["metadata"]["name"] == name)
        };
        let claim = find("PersistentVolumeClaim", &format!("data-{}", text(&pod["metadata"]["name"])));
        let volume = claim.and_then(|claim| find("PersistentVolume", text(&claim["spec"]["volumeName"])));
        json!({"affinity": {"nodeAffinity": {REQUIRED: volume.map(|it| &it["spec"]["nodeAffinity"]["required"])}}})
    }

    /// An old one, Pending before running.
    fn remove_pod(&mut self) -> bool {
        let waiting = self.pods.iter().filter(|pod| self.is_new(pod) && !is_bound(pod)).count();
        let must_stay = replicas_of(&self.workload).saturating_sub(self.bounds().1);
        let mut random = self.random.fork();
        let old = self.pods.iter().enumerate().filter(|(_, pod)| !self.is_new(pod));
        let first = old.min_by_key(|(_, pod)| (is_bound(pod), random.u8(..))).map(|(index, _)| index);
        first.filter(|_| self.pods.len() > must_stay + waiting).map(|index| self.pods.remove(index)).is_some()
    }
}

fn is_bound(pod: &Value) -> bool {
    !pod["spec"]["nodeName"].is_null()
}
