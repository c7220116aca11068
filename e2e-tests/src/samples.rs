//! Requests and clusters of a given size, for the benchmark and the cost tests.

use std::sync::Arc;

use pod_placement_harness::request::{self, text};
use pod_placement_harness::{OfflineCluster, SharedHost};
use serde_json::{Map, Value, json};

use crate::merged;

/// Object sizes in bytes: a small service, a large chart's pod, an extreme one, and near the API server's limit.
pub const SIZES: [(&str, usize); 4] = [("4 KB", 4_000), ("22 KB", 22_000), ("225 KB", 225_000), ("2 MB", 2_000_000)];

const TIME: &str = "2026-03-02T09:14:55Z";

/// One call to the policy.
pub struct Sample {
    /// What it shows.
    pub name: &'static str,
    /// An AdmissionRequest.
    pub request: Value,
    /// The policy's settings.
    pub settings: Value,
}

/// Mutating, accepting and refusing, for an object of about this many bytes.
pub fn requests(size: usize) -> Vec<Sample> {
    let pod = pod(size);
    let deployment = deployment(&pod, 3);
    let create = |object: &Value| request::create(object.clone(), "shop", Some("dev"));
    let update = |object: &Value, old: Value| request::update(create(object), merged(object.clone(), old));
    let add = json!({"highAvailability": true, "tolerations": {"add": ["sku=gpu:NoSchedule"]}});
    let limits = json!({"tolerations": {"deny": ["sku"]}, "nodes": {"allowKeys": ["kubernetes.io/*"]}});
    let by_name = |name: &str| json!({"namespaces": [name, format!("{name}-*")]});
    let by_label = |name: &str| json!({"podSelector": {"matchLabels": {"team": name}}});
    let with_tenants = |count, matcher| merged(add.clone(), json!({"overrides": tenants(count, matcher)}));
    let restarted = json!({"spec": {"template": {"metadata": {"annotations": {"restarted": "before"}}}}});
    let sample = |name, request, settings| Sample { name, request, settings };
    vec![
        sample("Pod, mutated", create(&pod), add.clone()),
        sample("Pod, 1 override", create(&pod), with_tenants(1, by_name as Matcher)),
        sample("Pod, 200 overrides", create(&pod), with_tenants(200, by_name)),
        sample("Pod, 200 overrides by label", create(&pod), with_tenants(200, by_label)),
        sample("Pod, accepted", create(&pod), limits.clone()),
        sample("Pod, refused", create(&merged(pod.clone(), json!({"spec": {"nodeName": "n0"}}))), limits),
        sample("Pod update", update(&pod, json!({"metadata": {"finalizers": ["example.com/hold"]}})), add.clone()),
        sample("Deployment", create(&deployment), add.clone()),
        sample("Deployment update", update(&deployment, restarted), add),
    ]
}

type Matcher = fn(&str) -> Value;

/// Overrides that each pin another team to its pool.
fn tenants(count: usize, matcher: Matcher) -> Value {
    let tenant = |name: String| {
        json!({
            "name": name, "match": matcher(&name),
            "nodes": {"require": {"pool": name}}, "tolerations": {"add": [format!("pool={name}:NoSchedule")]},
        })
    };
    (0..count).map(|index| tenant(format!("tenant-{index}"))).collect()
}

/// A Deployment's pod as it reaches admission, grown to `size` by environment variables.
pub fn pod(size: usize) -> Value {
    let with_variables = |count: usize| {
        let variable = |index| json!({"name": format!("SETTING_{index}"), "valueFrom": {"configMapKeyRef": {"name": "web", "key": format!("setting.{index}")}}});
        let probe = json!({"httpGet": {"path": "/healthz", "port": 8080, "scheme": "HTTP"}, "periodSeconds": 10, "timeoutSeconds": 1, "failureThreshold": 3});
        let container = json!({
            "name": "web", "image": "registry.example/shop/web:1.4.2", "imagePullPolicy": "IfNotPresent",
            "env": (0..count).map(variable).collect::<Value>(), "ports": [{"name": "http", "containerPort": 8080, "protocol": "TCP"}],
            "resources": {"limits": {"cpu": "500m", "memory": "256Mi"}, "requests": {"cpu": "100m", "memory": "128Mi"}},
            "livenessProbe": probe, "readinessProbe": probe, "terminationMessagePath": "/dev/termination-log",
            "securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true},
            "volumeMounts": [{"name": "token", "readOnly": true, "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount"}],
        });
        let spec = json!({
            "containers": [container], "restartPolicy": "Always", "dnsPolicy": "ClusterFirst", "schedulerName": "default-scheduler",
            "serviceAccountName": "default", "terminationGracePeriodSeconds": 30, "priority": 0, "enableServiceLinks": true,
            "preemptionPolicy": "PreemptLowerPriority", "securityContext": {"runAsNonRoot": true},
            "volumes": [{"name": "token", "projected": {"sources": [{"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}}]}}],
        });
        let metadata = json!({
            "generateName": "web-5d8f7c9b6-", "namespace": "shop", "labels": {"app": "web", "pod-template-hash": "5d8f7c9b6"},
            "ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-5d8f7c9b6", "uid": "1", "controller": true}],
            "managedFields": [{"manager": "kube-controller-manager", "operation": "Update", "fieldsV1": {"f:spec": managed_fields(&spec)}}],
        });
        request::first_pod(&json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}))
    };
    let length = |count| with_variables(count).to_string().len();
    let (bare, per_thousand) = (length(0), length(1000) - length(0));
    with_variables(size.saturating_sub(bare) * 1000 / per_thousand)
}

/// The API server's record of who set each field. It is about half of a real object.
fn managed_fields(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| (format!("f:{key}"), managed_fields(value))).collect()
        }
        Value::Array(items) => {
            items.iter().map(|item| (format!("k:{}", json!({"name": item["name"]})), managed_fields(item))).collect()
        }
        _ => Map::new().into(),
    }
}

/// A Deployment of this pod.
pub fn deployment(pod: &Value, replicas: u32) -> Value {
    let labels = json!({"app": "web"});
    let template = json!({"metadata": {"labels": labels}, "spec": pod["spec"]});
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": {"name": "web", "labels": labels, "managedFields": pod["metadata"]["managedFields"]},
        "spec": {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template},
    })
}

/// A Deployment that does not fit, under every kind of rule that `capacity` counts.
pub fn shortage(replicas: u32) -> Sample {
    let settings = json!({
        "capacity": "Warn", "nodes": {"require": {"pool": ["p0", "p1", "p2"]}}, "tolerations": {"add": "spot"},
        "spread": [{"topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule"}],
        "antiAffinity": [{"topologyKey": "hostname", "type": "Required"}],
    });
    Sample { name: "capacity", request: request::create(deployment(&pod(0), replicas), "shop", Some("dev")), settings }
}

/// The Binding of a pod that has this many siblings, and its cluster.
pub fn binding(siblings: usize) -> (Sample, SharedHost) {
    let mut objects: Vec<_> = (0..siblings).map(|index| running_pod("web", index)).collect();
    let unbound = json!({"metadata": {"annotations": null}, "spec": {"nodeName": null}, "status": null});
    let pod = merged(running_pod("web", siblings), unbound);
    let owner = json!({"kind": "ReplicaSet", "metadata": {"name": pod["metadata"]["ownerReferences"][0]["name"]}});
    let request = request::bind(text(&pod["metadata"]["name"]), text(&node(0)["metadata"]["name"]), "shop");
    objects.extend([merged(deployment(&pod, siblings as u32 + 1), owner), pod]);
    let sample = Sample { name: "binding", request, settings: json!({"highAvailability": true}) };
    (sample, cluster_with(1, objects))
}

/// A cluster of this many [`node`]s.
pub fn cluster(nodes: usize) -> SharedHost {
    cluster_with(nodes, Vec::new())
}

/// A cluster of this many [`node`]s, and these other objects.
pub fn cluster_with(nodes: usize, mut objects: Vec<Value>) -> SharedHost {
    objects.extend((0..nodes).map(node));
    Arc::new(OfflineCluster::new(&objects))
}

/// A cloud's Node, with 25 labels and the usual annotations. One in seven is tainted.
pub fn node(index: usize) -> Value {
    let name = node_name(index);
    let mut labels = json!({"kubernetes.io/hostname": name, "topology.kubernetes.io/zone": zone(index), "pool": format!("p{}", index % 4)});
    for label in 0..22 {
        labels[format!("node.example.com/property-{label}")] = format!("value-of-{}", index % 100 + 1000).into();
    }
    let instance = format!("i-{index:017x}");
    let annotations = json!({
        "alpha.kubernetes.io/provided-node-ip": "10.0.113.201", "node.alpha.kubernetes.io/ttl": "60",
        "csi.volume.kubernetes.io/nodeid": json!({"ebs.csi.aws.com": instance, "efs.csi.aws.com": instance}).to_string(),
        "karpenter.k8s.aws/ec2nodeclass-hash": "12086419394813207442", "karpenter.k8s.aws/ec2nodeclass-hash-version": "v4",
        "karpenter.sh/nodepool-hash": "6821555240594823858", "karpenter.sh/nodepool-hash-version": "v3",
        "volumes.kubernetes.io/controller-managed-attach-detach": "true",
    });
    let allocatable = json!({
        "cpu": "7910m", "memory": "31391712Ki", "pods": "58", "ephemeral-storage": "95491281146",
        "hugepages-1Gi": "0", "hugepages-2Mi": "0",
    });
    let taints = index.is_multiple_of(7).then(|| json!([{"key": "sku", "value": "gpu", "effect": "NoSchedule"}]));
    let node = json!({
        "apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels, "annotations": annotations},
        "spec": {"taints": taints}, "status": {"allocatable": allocatable},
    });
    stored(node, index)
}

/// A running pod of the Deployment `app`, on the node with this index. It keeps its peers off that node.
pub fn running_pod(app: &str, index: usize) -> Value {
    let owner = format!("{app}-5d8f7c9b6");
    let labels = json!({
        "app": app, "app.kubernetes.io/name": app, "app.kubernetes.io/instance": "shop", "app.kubernetes.io/version": "1.4.2",
        "app.kubernetes.io/managed-by": "Helm", "helm.sh/chart": "shop-0.12.0", "pod-template-hash": "5d8f7c9b6",
    });
    let annotations = json!({
        "checksum/config": "c".repeat(64), "prometheus.io/port": "9090", "prometheus.io/scrape": "true",
        "kubectl.kubernetes.io/restartedAt": TIME, "controller.kubernetes.io/pod-deletion-cost": "-1000",
        "pod-placement/rank": format!("{} in zone {}", index / 3, zone(index)),
        "pod-placement/added": "spread on zone, spread on hostname, anti-affinity on zone, anti-affinity on hostname (highAvailability)",
    });
    let controller = json!({
        "apiVersion": "apps/v1", "kind": "ReplicaSet", "name": owner, "uid": uid(0), "controller": true, "blockOwnerDeletion": true,
    });
    let metadata = json!({
        "name": format!("{owner}-{index:05}"), "generateName": format!("{owner}-"), "namespace": "shop",
        "labels": labels, "annotations": annotations, "ownerReferences": [controller],
    });
    let term = json!({"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": app}}});
    let spec = json!({
        "containers": [{"name": app}], "nodeName": node_name(index),
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}},
    });
    let conditions = ["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"]
        .map(|name| json!({"type": name, "status": "True"}));
    let status = json!({"phase": "Running", "conditions": conditions});
    stored(json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status}), index)
}

/// With what the API server adds to every object.
fn stored(object: Value, index: usize) -> Value {
    let version = (100_000_000 + index).to_string();
    merged(object, json!({"metadata": {"uid": uid(index), "resourceVersion": version, "creationTimestamp": TIME}}))
}

fn uid(index: usize) -> String {
    format!("6f1c2a9e-41b7-4c1d-9a55-{index:012x}")
}

fn node_name(index: usize) -> String {
    format!("node-{index}.eu-west-1.compute.internal")
}

fn zone(index: usize) -> String {
    format!("eu-west-1{}", index % 3)
}
