//! `explain` and `report` judge a few nodes for each pod. They must say what judging every node would.

use pod_placement_cli::request::template_of;
use pod_placement_core::capacity::fit::{Attempt, Horizon, Mount, Resident, Site};
use pod_placement_core::kubernetes::{Kind, Node, NodeSelection, Object, Requirement};
use pod_placement_e2e::{count_from, merged};
use pod_placement_harness::request::text;
use pod_placement_model::Dice;
use pod_placement_model::meaning::{HOSTNAME, REQUIRED, ZONE};
use pod_placement_model::shortage::Scenario;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

/// A label that no two nodes share. A volume that reads it makes each node a sort of its own.
const SERIAL: &str = "serial";

struct Cluster {
    nodes: Vec<Value>,
    /// The last is the one to place.
    pods: Vec<Value>,
    mounts: Vec<Mount>,
    replicas: u64,
}

impl Cluster {
    /// A scenario with each node many times over, and with pods of several kinds on them.
    fn draw(dice: &mut Dice<'_>) -> Self {
        let (scenario, other) = (Scenario::draw(dice, "shop"), Scenario::draw(dice, "shop"));
        let mut nodes = Vec::new();
        for node in &scenario.nodes {
            for _ in 0..dice.between(1, 9) {
                let name = format!("n{}", nodes.len());
                let hostname = dice.one_of(json!([name, name, name, name, name, name, name, name, "shared", null]));
                let own = json!({"metadata": {"name": name, "labels": {HOSTNAME: hostname, SERIAL: name}}});
                nodes.push(merged(node.clone(), own));
            }
        }
        let guests = scenario.others.iter().filter(|object| object["kind"] == "Pod");
        let kinds: Vec<_> = guests.chain([&scenario.workload, &other.workload].map(template_of)).collect();
        let bound = |index| {
            let spec = json!({"nodeName": dice.pick(&nodes)["metadata"]["name"]});
            merged(dice.pick(&kinds).clone(), json!({"metadata": {"name": format!("pod-{index}")}, "spec": spec}))
        };
        let mut pods: Vec<_> = (0..2 * nodes.len()).map(bound).collect();
        pods.truncate(dice.between(0, pods.len()) / dice.pick(&[1, 8]));

        let beside = dice.maybe(6, |dice| {
            let selector = json!({"matchLabels": {"app": dice.pick(&["web", "db"])}});
            json!({REQUIRED: [{"topologyKey": dice.pick(&[ZONE, HOSTNAME, "rack"]), "labelSelector": selector}]})
        });
        let own = json!({"spec": {"affinity": {"podAffinity": beside}}});
        pods.push(merged(template_of(&scenario.workload).clone(), own));
        let (key, node) = (dice.pick(&[ZONE, HOSTNAME]), dice.pick(&nodes));
        let volume = dice.one_in(4).then(|| mount(Requirement::equals(key, text(&node["metadata"]["labels"][key]))));
        Self { nodes, pods, mounts: Vec::from_iter(volume), replicas: dice.between(1, 12) as u64 }
    }
}

fn mount(requirement: Requirement) -> Mount {
    let nodes = NodeSelection { required: Some(vec![requirement.into()]), ..NodeSelection::default() };
    Mount { claim: "data".to_owned(), nodes: Some(nodes) }
}

fn written(objects: &[Value]) -> Vec<Box<RawValue>> {
    objects.iter().map(|object| to_raw_value(object).unwrap()).collect()
}

fn findings(attempt: &Attempt<'_>, replicas: u64) -> Value {
    let (groups, fits) = (attempt.groups(), attempt.open_node().is_some());
    assert_eq!(fits, groups.iter().any(|group| group.blocker.is_none()));
    let names = |group| Vec::from_iter(attempt.nodes_of(group).iter().map(|node| &*node.name));
    let choices = [Horizon::Rules, Horizon::Volumes, Horizon::Room]
        .map(|horizon| std::collections::BTreeSet::from_iter(attempt.choices(horizon, usize::MAX)));
    json!({
        "groups": Vec::from_iter(groups.iter().map(|group| (attempt.describe(group), group.count(), names(group)))),
        "steps": (!fits).then(|| Some(attempt.remedy(&groups)?.steps)),
        "choices": choices,
        "shortfall": attempt.shortfall(replicas),
    })
}

#[test]
fn a_few_nodes_give_the_verdict_of_all() {
    let (seeds, mut mended, mut short) = (count_from("SEEDS", 1500), 0, 0);
    for seed in 0..seeds {
        let cluster = Dice::seeded(seed, Cluster::draw);
        let (nodes, pods) = (written(&cluster.nodes), written(&cluster.pods));
        let nodes: Vec<Node<'_>> = nodes.iter().map(|json| serde_json::from_str(json.get()).unwrap()).collect();
        let objects: Vec<_> = pods.iter().map(|json| Object::read(Kind::Pod, json).unwrap()).collect();
        let residents = pods.iter().zip(&objects).map(|(json, object)| Resident {
            pod: serde_json::from_str(json.get()).unwrap(),
            namespace: "shop",
            demand: object.pod("shop").unwrap().demand().clone().into(),
        });
        let residents: Vec<_> = residents.collect();
        let (site, pod) = (Site::new(&nodes, ZONE, &residents), objects.last().unwrap().pod("shop").unwrap());

        let one_by_one = [&cluster.mounts[..], &[mount(Requirement::exists(SERIAL))]].concat();
        let [few, all] = [&cluster.mounts, &one_by_one].map(|mounts| {
            findings(&Attempt::new(&site, pod.clone(), mounts).replacing(&residents[0]), cluster.replicas)
        });
        assert_eq!(few, all, "seed {seed}");
        mended += u64::from(all["steps"].is_array());
        short += u64::from(all["shortfall"] != 0);
    }
    assert!(mended * 10 > seeds && short * 10 > seeds, "only {mended} needed a mend, and {short} fell short");
}
