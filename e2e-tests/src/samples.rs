//! Requests and clusters of a given size, for the benchmark and the cost tests.

use std::sync::Arc;

use pod_placement_harness::{OfflineCluster, SharedHost, request};
use serde_json::{Map, Value, json};

use crate::merged;

/// Object sizes in bytes: a small service, a large chart's pod, an extreme one, and near the API server's limit.
pub const SIZES: [(&str, usize); 4] = [("4 KB", 4_000), ("22 KB", 22_000), ("225 KB", 225_000), ("2 MB", 2_000_000)];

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

/// A cluster whose nodes have 25 labels each. One in seven is tainted.
pub fn cluster(nodes: usize) -> SharedHost {
    let node = |index: usize| {
        let name = format!("node-{index}.eu-west-1.compute.internal");
        let mut labels = json!({"kubernetes.io/hostname": name, "topology.kubernetes.io/zone": format!("eu-west-1{}", index % 3), "pool": format!("p{}", index % 4)});
        for label in 0..22 {
            labels[format!("node.example.com/property-{label}")] = format!("value-of-{}", index % 100 + 1000).into();
        }
        let taints = index.is_multiple_of(7).then(|| json!([{"key": "sku", "value": "gpu", "effect": "NoSchedule"}]));
        json!({"kind": "Node", "metadata": {"name": name, "labels": labels}, "spec": {"taints": taints}})
    };
    Arc::new(OfflineCluster::new(&(0..nodes).map(node).collect::<Vec<_>>()))
}
