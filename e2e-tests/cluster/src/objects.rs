//! Short ways to write Kubernetes objects.

pub use pod_placement_e2e::merged;
use pod_placement_model::generate;
use pod_placement_model::meaning::{HOSTNAME, REQUIRED};
use serde_json::{Value, json};

/// A ready Node with room to spare.
pub fn node(name: &str, labels: Value) -> Value {
    let room = json!({"cpu": "32", "memory": "128Gi", "pods": "250", "nvidia.com/gpu": "8"});
    json!({
        "apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": merged(json!({HOSTNAME: name}), labels)},
        "status": {"capacity": room, "allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]},
    })
}

/// The node, with a `NoSchedule` taint.
pub fn tainted(node: Value, key: &str, value: &str) -> Value {
    merged(node, json!({"spec": {"taints": [{"key": key, "value": value, "effect": "NoSchedule"}]}}))
}

/// A Namespace with this further metadata.
pub fn namespace(name: &str, metadata: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": merged(json!({"name": name}), metadata)})
}

/// Describes a Pod or workload in the `default` namespace, labelled `app: NAME`.
#[derive(Clone)]
pub struct App {
    name: String,
    namespace: String,
    template: Value,
}

/// Starts an [`App`].
pub fn app(name: &str) -> App {
    let spec = json!({"containers": [{"name": "main", "image": "web:1"}], "terminationGracePeriodSeconds": 0});
    App {
        name: name.to_owned(),
        namespace: "default".to_owned(),
        template: json!({"metadata": {"labels": {"app": name}}, "spec": spec}),
    }
}

impl App {
    /// In another namespace.
    pub fn within(self, namespace: &str) -> Self {
        Self { namespace: namespace.to_owned(), ..self }
    }

    /// With further pod labels.
    pub fn labels(self, labels: Value) -> Self {
        Self { template: merged(self.template, json!({"metadata": {"labels": labels}})), ..self }
    }

    /// With further fields in the pod's spec.
    pub fn spec(self, spec: Value) -> Self {
        Self { template: merged(self.template, json!({"spec": spec})), ..self }
    }

    /// With required anti-affinity that allows one replica on each node.
    pub fn one_per_node(self) -> Self {
        let term = json!({"topologyKey": HOSTNAME, "labelSelector": {"matchLabels": {"app": self.name}}});
        self.spec(json!({"affinity": {"podAntiAffinity": {REQUIRED: [term]}}}))
    }

    /// As an object of a kind that has no replica count.
    pub fn kind(&self, kind: &str) -> Value {
        merged(generate::object(kind, &self.name, &self.template), json!({"metadata": {"namespace": self.namespace}}))
    }

    /// As a workload with this many replicas.
    pub fn replicas(&self, kind: &str, replicas: usize) -> Value {
        merged(self.kind(kind), json!({"spec": {"replicas": replicas}}))
    }
}
