//! Draws what a workload finds in its cluster: nodes, other pods, volumes and a pool that may grow.

use pod_placement_harness::request::text;
use serde_json::{Value, json};

use super::workload::replicas_of;
use crate::Dice;
use crate::generate::pruned;
use crate::meaning::{GPU, HOSTNAME, REQUIRED, ZONE, items};

pub fn nodes(dice: &mut Dice<'_>, name: &str, zones: usize) -> Vec<Value> {
    let count = dice.between(1, 7);
    let draw = |index| {
        let zone = (!dice.one_in(12)).then(|| zone(dice, zones));
        let labels = json!({ZONE: zone, "rack": dice.pick(&["r0", "r1", "r2"]), "pool": dice.pick(&["a", "a", "b"])});
        let cordoned = dice.one_in(12);
        let taints = match cordoned {
            true => json!([{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}]),
            false => dice.maybe(5, |dice| {
                json!([{"key": "sku", "value": "gpu", "effect": dice.pick(&["NoSchedule", "NoExecute", "PreferNoSchedule"])}])
            }),
        };
        let spec = json!({"taints": taints, "unschedulable": cordoned.then_some(true)});
        node(&format!("{name}-{index}"), labels, spec, &size(dice))
    };
    (0..count).map(draw).collect()
}

fn zone(dice: &mut Dice<'_>, zones: usize) -> String {
    format!("z{}", dice.between(0, zones - 1))
}

fn size(dice: &mut Dice<'_>) -> Value {
    let (cpu, memory) = dice.pick(&[("1930m", "4Gi"), ("4", "8Gi"), ("4", "16Gi"), ("8", "32Gi")]);
    pruned(json!({"cpu": cpu, "memory": memory, "pods": "110", GPU: dice.maybe(3, |_| "2".into())}))
}

fn node(name: &str, mut labels: Value, spec: Value, size: &Value) -> Value {
    labels[HOSTNAME] = name.into();
    pruned(json!({
        "apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels}, "spec": spec,
        "status": {"capacity": size, "allocatable": size},
    }))
}

/// Pods that the workload's rules may count, and whose own terms may repel it.
pub fn guests(dice: &mut Dice<'_>, namespace: &str, nodes: &[Value]) -> Vec<Value> {
    let count = dice.pick(&[0, 0, 1, 2, 3, 5]);
    let draw = |index| {
        let repels = dice.maybe(5, |dice| {
            let selector = json!({"matchLabels": {"app": dice.pick(&["web", "web", "db"])}});
            let term = json!({"topologyKey": dice.pick(&[HOSTNAME, HOSTNAME, ZONE]), "labelSelector": selector});
            json!({"podAntiAffinity": {REQUIRED: [term]}})
        });
        pruned(json!({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": {"name": format!("guest-{index}"), "namespace": namespace, "labels": {"app": dice.pick(&["web", "db"])}},
            "spec": {
                "containers": [{"name": "main", "image": "guest:1"}], "affinity": repels,
                "nodeName": dice.pick(nodes)["metadata"]["name"],
            },
        }))
    };
    (0..count).map(draw).collect()
}

/// A bound claim for each replica of a StatefulSet. Its volume is in a zone, on a node or anywhere.
pub fn volumes(dice: &mut Dice<'_>, workload: &Value, nodes: &[Value], zones: usize) -> Vec<Value> {
    let namespace = text(&workload["metadata"]["namespace"]);
    let (key, all_are_tied) = (dice.pick(&[ZONE, ZONE, ZONE, HOSTNAME]), !dice.one_in(4));
    let draw = |ordinal| {
        let value = if key == ZONE { zone(dice, zones).into() } else { dice.pick(nodes)["metadata"]["name"].take() };
        let term = json!({"matchExpressions": [{"key": key, "operator": "In", "values": [value]}]});
        let affinity = (all_are_tied || dice.one_in(2)).then(|| json!({"required": {"nodeSelectorTerms": [term]}}));
        let name = format!("{namespace}-{ordinal}");
        let mut claim = workload["spec"]["volumeClaimTemplates"][0]["spec"].clone();
        claim["volumeName"] = name.clone().into();
        let volume = json!({
            "accessModes": claim["accessModes"], "capacity": claim["resources"]["requests"],
            "hostPath": {"path": "/data"}, "nodeAffinity": affinity,
        });
        let metadata = json!({
            "name": format!("data-web-{ordinal}"), "namespace": namespace,
            "annotations": {"pv.kubernetes.io/bind-completed": "yes"},
        });
        [
            pruned(json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": volume})),
            json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": claim}),
        ]
    };
    (0..replicas_of(workload)).flat_map(draw).collect()
}

/// Nodes that an autoscaler may add.
pub struct Pool {
    /// Its entry in `autoscaler.pools`.
    pub entry: Value,
    name: String,
}

impl Pool {
    pub(super) fn draw(dice: &mut Dice<'_>, name: &str, zones: usize) -> Self {
        let zones: Vec<_> = (dice.between(0, zones - 1)..zones).map(|zone| format!("z{zone}")).collect();
        let entry = json!({
            "name": "spare", "labels": {"pool": [dice.pick(&["a", "a", "b"])], "rack": ["r0"], ZONE: zones},
            "taints": dice.maybe(5, |_| json!(["sku=gpu:NoSchedule"])), "allocatable": size(dice),
            "maxNodes": (!dice.one_in(5)).then(|| dice.between(1, 4)),
        });
        Self { entry: pruned(entry), name: name.to_owned() }
    }

    /// The nodes that take the pool to this size, in each of its zones by turns.
    pub fn grow_to(&self, size: usize, nodes: &[Value]) -> Vec<Value> {
        let choices = || self.entry["labels"].as_object().into_iter().flatten();
        let is_member =
            |node: &&Value| choices().all(|(key, values)| items(values).contains(&node["metadata"]["labels"][key]));
        let taints =
            (!self.entry["taints"].is_null()).then(|| json!([{"key": "sku", "value": "gpu", "effect": "NoSchedule"}]));
        let new = |index: usize| {
            let labels = choices().map(|(key, values)| (key.clone(), values[index % items(values).len()].clone()));
            let name = format!("{}-spare-{index}", self.name);
            node(&name, labels.collect(), json!({"taints": taints}), &self.entry["allocatable"])
        };
        (nodes.iter().filter(is_member).count()..size).map(new).collect()
    }
}
