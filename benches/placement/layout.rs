//! One random cluster. Many share a control plane, and a node label keeps them apart.

use pod_placement_cluster_tests::Placement;
use pod_placement_cluster_tests::objects::{App, app, merged, node};
use pod_placement_model::Dice;
use pod_placement_model::meaning::ZONE;
use serde_json::{Value, json};

use crate::contender::Contender;
use crate::setup::ballast;
use crate::yardstick::Spread;

/// Names and megabytes. The scheduler weighs an image by the share of all nodes that have it, so each of these is on
/// half the nodes of every layout.
pub const CACHED_IMAGES: [(&str, usize); 4] = [("small:1", 100), ("medium:1", 250), ("large:1", 500), ("huge:1", 1000)];
/// The label of about half the nodes, and of one at least.
pub const FAVOURED: &str = "favoured";

struct Machine {
    name: String,
    cores: usize,
    cpu_percent_used: usize,
    memory_percent_used: usize,
    images: Vec<(&'static str, usize)>,
    favoured: bool,
}

pub struct Layout {
    name: String,
    /// The nodes of a lone zone have no zone label.
    zones: Vec<Vec<Machine>>,
}

impl Layout {
    pub fn draw(dice: &mut Dice<'_>, name: String, zone_sizes: &[usize]) -> Self {
        let mut machine = |zone, index| Machine {
            name: format!("{name}-{zone}-{index}"),
            cores: dice.pick(&[4, 8, 16, 32]),
            cpu_percent_used: dice.between(0, 70),
            memory_percent_used: dice.between(0, 70),
            images: CACHED_IMAGES.into_iter().filter(|_| dice.one_in(2)).collect(),
            favoured: (zone, index) == (0, 0) || dice.one_in(2),
        };
        let zones = zone_sizes.iter().enumerate();
        let zones = zones.map(|(zone, size)| (0..*size).map(|index| machine(zone, index)).collect()).collect();
        Self { name, zones }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    fn has_zones(&self) -> bool {
        self.zones.len() > 1
    }

    /// Each Node, and a pod that is its load.
    pub fn objects(&self) -> impl Iterator<Item = Value> {
        self.zones.iter().enumerate().flat_map(move |(zone, machines)| {
            let zone = self.has_zones().then(|| format!("{}-{zone}", self.name));
            let labels = json!({"cluster": self.name, ZONE: zone});
            machines.iter().flat_map(move |machine| [machine.node(labels.clone()), machine.load()])
        })
    }

    /// Small enough that resources never rule a node out.
    pub fn app(&self, contender: Contender, image: &str) -> App {
        let app = app(&self.name).within(&contender.namespace()).spec(json!({"nodeSelector": {"cluster": self.name}}));
        app.spec(container(image, json!({"cpu": "50m", "memory": "128M"})))
    }

    pub fn spread(&self, placed: &Placement) -> Spread {
        let counts = placed.count_by(|node| node);
        let count = |machine: &Machine| counts.get(machine.name.as_str()).copied().unwrap_or(0);
        Spread(self.zones.iter().map(|machines| machines.iter().map(count).collect()).collect())
    }

    pub fn is_favoured(&self, node: &str) -> bool {
        self.zones.iter().flatten().any(|machine| machine.name == node && machine.favoured)
    }
}

impl Machine {
    fn node(&self, labels: Value) -> Value {
        let images = self.images.iter().map(|(name, size)| json!({"names": [name], "sizeBytes": size * 1_000_000}));
        let status = json!({"allocatable": self.share(100, 100), "images": images.collect::<Value>()});
        let labels = merged(labels, json!({FAVOURED: self.favoured.then_some("")}));
        merged(node(&self.name, labels), json!({"status": status}))
    }

    fn load(&self) -> Value {
        let requests = self.share(self.cpu_percent_used, self.memory_percent_used);
        ballast(app(&self.name).spec(container("load:1", requests)), &self.name)
    }

    fn share(&self, cpu_percent: usize, memory_percent: usize) -> Value {
        let (millicores, megabytes) = (self.cores * 10 * cpu_percent, self.cores * 40 * memory_percent);
        json!({"cpu": format!("{millicores}m"), "memory": format!("{megabytes}M")})
    }
}

fn container(image: &str, requests: Value) -> Value {
    json!({"containers": [{"name": "main", "image": image, "resources": {"requests": requests}}]})
}
