//! One random cluster and workload, and the best placement that they allow.

use pod_placement_cluster_tests::Placement;
use pod_placement_cluster_tests::objects::{app, merged, node};
use pod_placement_model::Dice;
use pod_placement_model::meaning::ZONE;
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Zones {
    None,
    Equal,
    Unequal,
}

impl Zones {
    pub const ALL: [Self; 3] = [Self::None, Self::Equal, Self::Unequal];

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "No zones",
            Self::Equal => "Equal zones",
            Self::Unequal => "Unequal zones",
        }
    }
}

struct Machine {
    cores: usize,
    cpu_percent_used: usize,
    memory_percent_used: usize,
}

/// Nodes are dealt to the zones in turn, as a cloud's node groups do it.
pub struct Layout {
    name: String,
    /// 1 for a cluster with no zone labels.
    zone_count: usize,
    machines: Vec<Machine>,
    kind: &'static str,
    replicas: usize,
}

impl Layout {
    pub fn draw(seed: u64) -> Self {
        Dice::seeded(seed, |dice| {
            let zone_count = if seed.is_multiple_of(4) { 1 } else { dice.between(2, 4) };
            let machines = (0..dice.between(zone_count.max(3), 12))
                .map(|_| Machine {
                    cores: dice.pick(&[4, 8, 16, 32]),
                    cpu_percent_used: dice.between(0, 70),
                    memory_percent_used: dice.between(0, 70),
                })
                .collect();
            let kind = dice.pick(&["Deployment", "StatefulSet"]);
            Self { name: format!("c{seed}"), zone_count, machines, kind, replicas: dice.between(2, 30) }
        })
    }

    pub fn zones(&self) -> Zones {
        match self.zone_count {
            1 => Zones::None,
            count if self.machines.len().is_multiple_of(count) => Zones::Equal,
            _ => Zones::Unequal,
        }
    }

    /// Each Node, and a pod that is its load. A label keeps the clusters of one control plane apart.
    pub fn objects(&self) -> Vec<Value> {
        let objects = self.machines.iter().enumerate().flat_map(|(index, machine)| {
            let name = format!("{}-{index}", self.name);
            let zone = (self.zone_count > 1).then(|| format!("{}-z{}", self.name, index % self.zone_count));
            let share = |cpu_percent: usize, memory_percent: usize| {
                json!({"cpu": format!("{}m", machine.cores * 10 * cpu_percent), "memory": format!("{}M", machine.cores * 40 * memory_percent)})
            };
            let size = json!({"status": {"allocatable": share(100, 100)}});
            let load = requesting(share(machine.cpu_percent_used, machine.memory_percent_used));
            [
                merged(node(&name, json!({"cluster": self.name, ZONE: zone})), size),
                app(&name).spec(load).spec(json!({"nodeName": name})).kind("Pod"),
            ]
        });
        objects.collect()
    }

    /// Small enough that resources never rule a node out.
    pub fn workload(&self, namespace: &str) -> Value {
        let app = app(&self.name).within(namespace).spec(requesting(json!({"cpu": "50m", "memory": "128M"})));
        app.spec(json!({"nodeSelector": {"cluster": self.name}})).replicas(self.kind, self.replicas)
    }

    /// Whether no placement has fewer pods in its worst zone or, failing that, on its worst node.
    pub fn is_best(&self, placed: &Placement) -> bool {
        let index =
            |node: &str| node.rsplit('-').next().and_then(|index| index.parse::<usize>().ok()).unwrap_or_default();
        let worst = |modulus: usize| placed.count_by(|node| index(node) % modulus).into_values().max();
        let best_zone = self.replicas.div_ceil(self.zone_count);
        let nodes_in = |zone| (0..self.machines.len()).filter(|index| index % self.zone_count == zone).count();
        let holds_all = |per_node: &usize| {
            (0..self.zone_count).map(|zone| best_zone.min(per_node * nodes_in(zone))).sum::<usize>() >= self.replicas
        };
        placed.pending() == 0
            && worst(self.zone_count) == Some(best_zone)
            && worst(self.machines.len()) == (1..).find(holds_all)
    }
}

fn requesting(requests: Value) -> Value {
    json!({"containers": [{"name": "main", "image": "web:1", "resources": {"requests": requests}}]})
}
