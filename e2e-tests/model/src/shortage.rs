//! Small clusters and workloads that often do not fit, and the most that any scheduler could place.

use std::collections::{BTreeMap, HashSet};

use pod_placement_harness::request::text;
use serde_json::{Value, json};

use crate::Dice;
use crate::generate::{self, inclusion_policy, pruned};
use crate::meaning::{HOSTNAME, REQUIRED, ZONE, items, selects, tolerates};

/// Nodes, and a workload for them.
pub struct Scenario {
    /// Node objects.
    pub nodes: Vec<Value>,
    /// The workload's pod template, labelled `app: NAME`.
    pub template: Value,
    /// How many pods it wants.
    pub replicas: usize,
}

/// The count in "2 of 3 replicas would stay Pending", or 0.
pub fn predicted_pending(messages: &[String]) -> usize {
    let count =
        |message: &String| message.split_once(" replicas would stay Pending")?.0.rsplit(' ').nth(2)?.parse().ok();
    messages.iter().find_map(count).unwrap_or(0)
}

impl Scenario {
    /// The workload's and nodes' names start with `name`.
    pub fn draw(dice: &mut Dice<'_>, name: &str) -> Self {
        let zones = dice.between(1, 3);
        let nodes = (0..dice.between(1, 7)).map(|index| node(dice, &format!("{name}-{index}"), zones)).collect();
        let selector =
            |dice: &mut Dice<'_>| json!({"matchLabels": {"app": if dice.one_in(12) { "other" } else { name }}});
        let by_key =
            |map: Value| -> Value { map.as_object().into_iter().flat_map(|map| map.values().cloned()).collect() };
        let keys: &[_] = if dice.one_in(4) { &[ZONE, HOSTNAME, "rack"] } else { &[ZONE, HOSTNAME] };
        let spread = by_key(dice.map(keys, 2, |dice, key| {
            json!({
                "topologyKey": key, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector(dice),
                "maxSkew": dice.pick(&[1, 1, 2, 3]), "minDomains": dice.maybe(5, |dice| dice.between(2, 4).into()),
                "nodeAffinityPolicy": inclusion_policy(dice), "nodeTaintsPolicy": inclusion_policy(dice),
            })
        }));
        let apart = by_key(dice.map(keys, 3, |dice, key| json!({"topologyKey": key, "labelSelector": selector(dice)})));
        let pools = json!([{"matchExpressions": [{"key": "pool", "operator": "NotIn", "values": ["a"]}]},
                           {"matchExpressions": [{"key": ZONE, "operator": "In", "values": ["z0"]}]}]);
        let spec = json!({
            "containers": [{"name": "main", "image": "web:1"}],
            "nodeSelector": dice.maybe(4, |_| json!({"pool": "a"})),
            "tolerations": dice.maybe(3, |_| json!([{"key": "sku", "operator": "Exists"}])),
            "topologySpreadConstraints": spread,
            "affinity": {
                "podAntiAffinity": {REQUIRED: apart},
                "nodeAffinity": dice.maybe(6, |_| json!({REQUIRED: {"nodeSelectorTerms": pools}})),
            },
        });
        let template = pruned(json!({"metadata": {"labels": {"app": name}}, "spec": spec}));
        Self { nodes, template, replicas: dice.between(1, 10) }
    }

    /// The workload, as a ReplicaSet.
    pub fn workload(&self) -> Value {
        let mut workload =
            generate::object("ReplicaSet", text(&self.template["metadata"]["labels"]["app"]), &self.template);
        workload["spec"]["replicas"] = self.replicas.into();
        workload
    }

    /// The fewest Pending replicas over every order in which they could be placed.
    pub fn fewest_pending(&self) -> usize {
        let mut states = HashSet::from([vec![0; self.nodes.len()]]);
        for placed in 0..self.replicas {
            for counts in std::mem::take(&mut states) {
                for index in (0..self.nodes.len()).filter(|&index| self.admits(index, &counts)) {
                    let mut next = counts.clone();
                    next[index] += 1;
                    states.insert(next);
                }
            }
            if states.is_empty() {
                return self.replicas - placed;
            }
        }
        0
    }

    /// The scheduler's filters, with this many replicas already on each node.
    fn admits(&self, index: usize, counts: &[usize]) -> bool {
        let (spec, node) = (&self.template["spec"], &self.nodes[index]);
        let label = |node: &'_ Value, rule: &Value| {
            node["metadata"]["labels"][text(&rule["topologyKey"])].as_str().map(str::to_owned)
        };
        let counts_replicas =
            |rule: &&Value| rule["labelSelector"]["matchLabels"] == self.template["metadata"]["labels"];
        let constraints = items(&spec["topologySpreadConstraints"]);
        let labelled = |node: &Value| constraints.iter().all(|rule| label(node, rule).is_some());
        let tolerated = |node: &Value| {
            items(&node["spec"]["taints"]).iter().all(|taint| {
                let taint = ["key", "value", "effect"].map(|field| text(&taint[field]));
                taint[2] == "PreferNoSchedule" || items(&spec["tolerations"]).iter().any(|each| tolerates(each, taint))
            })
        };
        let apart = |rule: &Value| {
            let mut occupied = self.nodes.iter().zip(counts).filter(|(_, count)| **count > 0);
            label(node, rule).is_none() || occupied.all(|(other, _)| label(other, rule) != label(node, rule))
        };
        let within_skew = |rule: &Value| {
            let mut domains = BTreeMap::new();
            for (other, count) in self.nodes.iter().zip(counts) {
                if labelled(other)
                    && (rule["nodeAffinityPolicy"] == "Ignore" || selects(spec, &other["metadata"]))
                    && (rule["nodeTaintsPolicy"] != "Honor" || tolerated(other))
                {
                    *domains.entry(label(other, rule)).or_insert(0) += *count as u64;
                }
            }
            let enough = domains.len() as u64 >= rule["minDomains"].as_u64().unwrap_or(1);
            let lowest = domains.values().min().copied().filter(|_| enough).unwrap_or(0);
            Some(domains[&label(node, rule)] + 1 - lowest) <= rule["maxSkew"].as_u64()
        };
        selects(spec, &node["metadata"])
            && tolerated(node)
            && labelled(node)
            && items(&spec["affinity"]["podAntiAffinity"][REQUIRED]).iter().filter(counts_replicas).all(apart)
            && constraints.iter().filter(counts_replicas).all(within_skew)
    }
}

fn node(dice: &mut Dice<'_>, name: &str, zones: usize) -> Value {
    let zone = (!dice.one_in(12)).then(|| format!("z{}", dice.between(0, zones - 1)));
    let labels = json!({HOSTNAME: name, ZONE: zone, "rack": dice.pick(&["r0", "r1", "r2"]), "pool": dice.pick(&["a", "a", "b"])});
    let cordoned = dice.one_in(12);
    let taint = match cordoned {
        true => json!([{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}]),
        false => dice.maybe(5, |dice| json!([{"key": "sku", "value": "gpu", "effect": dice.pick(&["NoSchedule", "NoExecute", "PreferNoSchedule"])}])),
    };
    let spec = json!({"taints": taint, "unschedulable": cordoned.then_some(true)});
    pruned(json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels}, "spec": spec}))
}
