//! A short way to write a cluster. In its YAML, ZONE, HOST, REQUIRED and PREFERRED stand for the long names.

use pod_placement_cli::request::nth_pod;
use pod_placement_core::kubernetes::names::{HOSTNAME, PREFERRED, REQUIRED, ZONE};
use serde_json::{Value, json};

use crate::Run;

pub struct Cluster {
    objects: Vec<Value>,
    settings: Option<Value>,
}

fn yaml(text: &str) -> Value {
    let names = [("ZONE", ZONE), ("HOST", HOSTNAME), ("REQUIRED", REQUIRED), ("PREFERRED", PREFERRED)];
    let text = names.iter().fold(text.to_owned(), |text, (short, long)| text.replace(short, long));
    serde_saphyr::from_str(&text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// Each node has 4 CPUs, and is in the zone of its first letter.
pub fn nodes(names: &str) -> Cluster {
    let node = |name: &str| {
        let metadata = json!({"name": name, "labels": {HOSTNAME: name, ZONE: name[..1]}});
        json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": {"allocatable": {"cpu": 4, "pods": 110}}})
    };
    Cluster { objects: names.split_whitespace().map(node).collect(), settings: None }
}

pub fn three_zones() -> Cluster {
    nodes("a1 a2 b1 b2 c1")
}

impl Cluster {
    /// The Deployment `web`.
    pub fn web(self, placed: &str, spec: &str) -> Self {
        self.workload("Deployment", "web", placed, spec)
    }

    /// With a pod `NAME-INDEX` on each of these nodes, where `-` is none. Each is hours younger than the last.
    pub fn workload(mut self, kind: &str, name: &str, placed: &str, spec: &str) -> Self {
        let mut template = json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "main"}]}});
        json_patch::merge(&mut template["spec"], &yaml(spec));
        let (api_version, replicas) = (if kind == "Job" { "batch/v1" } else { "apps/v1" }, placed.split_whitespace());
        let workload = json!({
            "apiVersion": api_version, "kind": kind, "metadata": {"name": name},
            "spec": {"replicas": replicas.clone().count().max(1), "selector": {"matchLabels": {"app": name}}, "template": template},
        });
        for (index, node) in (0..).zip(replicas) {
            let mut pod = nth_pod(&workload, Some(index)).unwrap();
            (pod["metadata"]["name"], pod["metadata"]["uid"]) =
                (json!(format!("{name}-{index}")), json!(format!("{}", 99 - index)));
            if kind == "Deployment" {
                pod["metadata"]["labels"]["pod-template-hash"] = "5d8f".into();
                pod["metadata"]["ownerReferences"][0]["name"] = format!("{name}-5d8f").into();
            }
            pod["spec"]["nodeName"] = json!((node != "-").then_some(node));
            let ready = json!({"type": "Ready", "status": "True", "lastTransitionTime": format!("2020-01-01T{index:02}:00:00Z")});
            let refused = json!({"type": "PodScheduled", "status": "False", "message": "no nodes are available"});
            pod["status"] = json!({"conditions": [if node == "-" { refused } else { ready }]});
            self.objects.push(pod);
        }
        self.objects.push(workload);
        self
    }

    /// Patches each object whose name starts so.
    pub fn patch(mut self, start: &str, patch: &str) -> Self {
        let named = self.objects.iter_mut().filter(|it| it["metadata"]["name"].as_str().unwrap().starts_with(start));
        assert!(named.map(|object| json_patch::merge(object, &yaml(patch))).count() > 0, "nothing is called {start}");
        self
    }

    /// Gives the pod a volume that can be attached only in this zone.
    pub fn volume(self, pod: &str, zone: &str) -> Self {
        let term = format!("{{matchExpressions: [{{key: ZONE, operator: In, values: [{zone}]}}]}}");
        self.patch(pod, &format!("spec: {{volumes: [{{persistentVolumeClaim: {{claimName: data-{pod}}}}}]}}"))
            .with(&format!("{{kind: PersistentVolumeClaim, metadata: {{name: data-{pod}}}, spec: {{volumeName: disk-{pod}}}}}"))
            .with(&format!(
                "{{kind: PersistentVolume, metadata: {{name: disk-{pod}}}, spec: {{nodeAffinity: {{required: {{nodeSelectorTerms: [{term}]}}}}}}}}"
            ))
    }

    /// An object of the core API group.
    pub fn with(mut self, object: &str) -> Self {
        let mut object = yaml(object);
        object["apiVersion"] = "v1".into();
        self.objects.push(object);
        self
    }

    pub fn settings(self, settings: &str) -> Self {
        Self { settings: Some(yaml(settings)), ..self }
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, value: &Value| {
            let path = folder.path().join(name);
            std::fs::write(&path, value.to_string()).unwrap();
            path.display().to_string()
        };
        let file = write("cluster.json", &json!({"apiVersion": "v1", "kind": "List", "items": self.objects}));
        let settings = self.settings.as_ref().map(|it| format!("--settings={}", write("settings.json", it)));
        Run::of(&[arguments, &[&file], settings.as_deref().as_slice()].concat())
    }

    /// The report's entry for the workload with this name.
    pub fn entry(&self, name: &str) -> Value {
        let report = self.run(&["report", "-o", "json"]).json();
        assert_eq!(report["unreadable"], json!([]));
        let entry = report["workloads"].as_array().unwrap().iter().find(|entry| entry["name"] == name);
        entry.unwrap_or_else(|| panic!("no {name} in {report:#}")).clone()
    }

    /// The status of `web` and the codes of its findings, and then each mend and command.
    #[track_caller]
    pub fn assert_reports(&self, verdict: &str, mend: &str) {
        let entry = self.entry("web");
        let of_findings = |field| crate::each(&entry["findings"], field);
        assert_eq!(
            [vec![entry["status"].as_str().unwrap()], of_findings("code")].concat().join(" "),
            verdict,
            "{entry:#}"
        );
        assert!([of_findings("mend"), of_findings("command")].concat().join("\n").contains(mend), "{entry:#}");
    }
}

pub const HARD_ZONES: &str = "topologySpreadConstraints:
  [{topologyKey: ZONE, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]";
pub const ONE_PER_NODE: &str =
    "affinity: {podAntiAffinity: {REQUIRED: [{topologyKey: HOST, labelSelector: {matchLabels: {app: web}}}]}}";
pub const THREE_CPUS: &str = "containers: [{resources: {requests: {cpu: 3}}}]";
pub const CORDONED: &str = "spec: {unschedulable: true}";
