//! The capacity check on large clusters and costly shapes: it answers, or says that it did not, within the limits.

use std::sync::{LazyLock, Mutex};

use pod_placement_e2e::samples::{self, Sample};
use pod_placement_e2e::{Cost, Meter, in_repository, merged};
use pod_placement_harness::{Answer, Policy, SharedHost, request};
use pod_placement_model::meaning::{HOSTNAME, REQUIRED, ZONE};
use rstest::rstest;
use serde_json::{Value, json};

/// About what the benchmark shows.
const FUEL_IN_A_MILLISECOND: u64 = 10_000_000;
/// Under half of the shortest time that Kubewarden's timeout may allow.
const MOST_FUEL: u64 = 400 * FUEL_IN_A_MILLISECOND;
const MOST_MEMORY: usize = 128 << 20;

static METER: LazyLock<Mutex<Meter>> =
    LazyLock::new(|| Mutex::new(Meter::load(&in_repository("policy.wasm")).unwrap()));

fn admit(request: &Value, settings: &Value, host: &SharedHost) -> (Answer, Cost) {
    let meter = METER.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    (meter.admit(request, settings, host).unwrap(), meter.last())
}

fn many<T: FromIterator<Value>>(count: usize, make: impl Fn(usize) -> Value) -> T {
    (0..count).map(make).collect()
}

fn pods(count: usize) -> Vec<Value> {
    many(count, |index| samples::running_pod("db", index))
}

fn key(index: usize) -> String {
    format!("node.example.com/property-{}", index % 22)
}

fn apart(terms: Value) -> Value {
    json!({"affinity": {"podAntiAffinity": {REQUIRED: terms}}})
}

fn term(key: &str, app: &str) -> Value {
    json!({"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}})
}

fn spread(keys: &[&str]) -> Value {
    let hard = |key| merged(term(key, "web"), json!({"maxSkew": 1, "nodeTaintsPolicy": "Honor", "minDomains": 9}));
    json!({"topologySpreadConstraints": keys.iter().map(|key| hard(key)).collect::<Value>()})
}

fn node_terms(count: usize) -> Value {
    let term =
        |index| json!({"matchExpressions": [{"key": key(index), "operator": "In", "values": ["value-of-1001"]}]});
    json!({"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": many::<Value>(count, term)}}}})
}

/// Each replica of `web` has a volume on a node of its own.
pub fn volumes() -> Vec<Value> {
    let pair = |index| {
        let on_node = json!({"key": HOSTNAME, "operator": "In", "values": [samples::node(index)["metadata"]["name"]]});
        let spec = json!({"nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}}});
        let metadata = json!({"name": format!("data-web-{index}")});
        [
            json!({"kind": "PersistentVolume", "metadata": metadata, "spec": spec}),
            json!({"kind": "PersistentVolumeClaim", "metadata": metadata, "spec": {"volumeName": metadata["name"]}}),
        ]
    };
    (0..100).flat_map(pair).collect()
}

fn node_pools(count: usize) -> Vec<Value> {
    let any_of_8 = |key| json!({"key": key, "operator": "In", "values": many::<Value>(8, |it| it.to_string().into())});
    let spec = json!({"template": {"spec": {"requirements": [any_of_8(ZONE), any_of_8("pool")]}}});
    many(count, |index| json!({"kind": "NodePool", "metadata": {"name": format!("p{index}")}, "spec": spec}))
}

fn pools(count: usize) -> Value {
    let pool = |index| json!({"name": format!("p{index}"), "labels": {key(index): "none"}, "maxNodes": 1});
    json!({"autoscaler": {"pools": many::<Value>(count, pool)}})
}

fn eight_kinds() -> Value {
    json!({"nodes": {"require": {key(0): {"byIndex": many::<Value>(8, |it| format!("value-of-100{it}").into())}}}})
}

fn repelling(terms: usize) -> Vec<Value> {
    let spec = apart(many(terms, |index| json!({"topologyKey": key(index), "labelSelector": {}})));
    pods(1_000).into_iter().map(|pod| merged(pod, json!({"spec": spec}))).collect()
}

#[test]
fn checks_5000_nodes_and_1000_pods_within_100_ms_and_64_mib() {
    let Sample { request, settings, .. } = samples::shortage(3_300);
    let (answer, cost) = admit(&request, &settings, &samples::cluster_with(5_000, pods(1_000)));
    assert!(cost.fuel <= 100 * FUEL_IN_A_MILLISECOND && cost.memory <= 64 << 20, "{cost:?}");
    assert!(answer.warnings[0].contains("of 3300 replicas would stay Pending"), "{answer:?}");
}

#[test]
fn ranks_a_pod_among_1000_within_10_ms_and_grows_in_proportion() {
    let [thousand, five_thousand] = [1_000, 5_000].map(|siblings| {
        let (Sample { request, settings, .. }, host) = samples::binding(siblings);
        let (answer, cost) = admit(&request, &settings, &host);
        assert!(!answer.patch.is_empty());
        cost.fuel
    });
    assert!(
        thousand <= 10 * FUEL_IN_A_MILLISECOND && five_thousand <= thousand * 55 / 10,
        "{thousand}, {five_thousand}"
    );
}

/// The sizes come in pairs: about the most that is checked, and far more.
#[rstest]
#[case::node_terms(true, json!({}), node_terms(35), 5_000, pods(1_000))]
#[case::too_many_node_terms(false, json!({}), node_terms(4_000), 5_000, pods(0))]
#[case::pod_terms(true, json!({}), apart(many(11, |index| term(&key(index), "db"))), 5_000, pods(1_000))]
#[case::too_many_pod_terms(false, json!({}), apart(many(5_000, |_| term(HOSTNAME, "db"))), 5_000, pods(1_000))]
#[case::constraints(true, json!({}), spread(&[HOSTNAME, ZONE, "pool", &key(0), &key(1), &key(2)]), 5_000, pods(1_000))]
#[case::others_terms(true, json!({}), spread(&[HOSTNAME, ZONE]), 5_000, repelling(13))]
#[case::too_many_others_terms(true, json!({}), spread(&[HOSTNAME, ZONE]), 5_000, repelling(90))]
#[case::volumes(true, json!({}), spread(&[HOSTNAME, ZONE]), 2_500, volumes())]
#[case::pools(true, pools(75), spread(&[HOSTNAME, ZONE]), 5_000, pods(1_000))]
#[case::too_many_pools(false, pools(1_000), json!({}), 5_000, pods(0))]
#[case::node_pools(true, json!({"autoscaler": {"karpenter": true}}), spread(&[HOSTNAME, ZONE, "pool"]), 5_000, node_pools(32))]
#[case::too_many_node_pools(false, json!({"autoscaler": {"karpenter": true}}), spread(&[ZONE]), 5_000, node_pools(20_000))]
#[case::kinds(true, eight_kinds(), merged(node_terms(4), apart(json!([term(HOSTNAME, "web")]))), 5_000, pods(1_000))]
#[case::kinds_with_volumes(true, eight_kinds(), apart(json!([term(HOSTNAME, "web")])), 2_000, volumes())]
#[case::ports(true, json!({}), json!({"containers": [{"ports": many::<Value>(60_000, |it| json!({"hostPort": it + 1}))}]}), 5_000, pods(0))]
#[case::the_largest_lists(true, json!({}), spread(&[HOSTNAME, ZONE]), 11_000, pods(5_000))]
#[case::too_many_nodes(false, json!({}), json!({}), 14_000, pods(0))]
fn stays_within_the_limits(
    #[case] is_checked: bool,
    #[case] settings: Value,
    #[case] spec: Value,
    #[case] nodes: usize,
    #[case] others: Vec<Value>,
) {
    let claims = json!({"kind": "StatefulSet", "spec": {"volumeClaimTemplates": [{"metadata": {"name": "data"}}]}});
    let pod = merged(samples::pod(0), json!({"spec": spec}));
    let [old, new] = [200_000, 300_000].map(|replicas| merged(samples::deployment(&pod, replicas), claims.clone()));
    let request = request::update(request::create(new, "shop", Some("dev")), old);
    let (answer, cost) =
        admit(&request, &merged(settings, json!({"capacity": "Deny"})), &samples::cluster_with(nodes, others));
    let skips = answer.warnings.iter().filter(|warning| warning.starts_with("capacity was not checked")).count();
    assert!(skips == usize::from(!is_checked) && (is_checked || answer.refusal.is_none()), "{answer:?}");
    assert!(cost.fuel <= MOST_FUEL && cost.memory <= MOST_MEMORY, "{cost:?}: {answer:?}");
}
