//! Huge and malformed input gets a right answer or a clear refusal, at a cost that grows in step.

use std::sync::{Arc, LazyLock, Mutex};

use pod_placement_e2e::{Meter, Module, in_repository, merged, samples};
use pod_placement_harness::request::{self, text};
use pod_placement_harness::{Answer, OfflineCluster, Policy, SharedHost};
use pod_placement_model::meaning::{HOSTNAME, RECORD, REQUIRED};
use pod_placement_model::{Dice, generate};
use rstest::rstest;
use serde_json::{Value, json};

/// Well under a second, against Kubewarden's 2 s timeout, at the rate that `make bench` shows for the capacity check.
const MOST_FUEL: u64 = 2_500_000_000;

static METER: LazyLock<Mutex<Meter>> =
    LazyLock::new(|| Mutex::new(Meter::load(&in_repository("policy.wasm")).unwrap()));

fn every_rule() -> Value {
    json!({
        "spread": [{"topologyKey": "zone"}], "capacity": "Warn", "onViolation": "Warn",
        "antiAffinity": [{"topologyKey": "hostname", "type": "Required", "awayFrom": {"matchLabels": {"app": "db"}}}],
        "nodes": {"require": {"pool": ["a", "b"]}, "deny": {"role": "*"}, "prefer": {"disk": "ssd"}, "allowKeys": "pool"},
        "tolerations": {"add": "spot", "allow": ["a", "b"], "deny": "sku"},
        "overrides": [{"match": {"resources": "example.com/r1"}, "tolerations": {"add": "gpu"}}],
    })
}

fn many(count: usize, item: impl Fn(String) -> Value) -> Value {
    (0..count).map(|index| item(format!("k{index}"))).collect()
}

fn labels(count: usize) -> Value {
    (0..count).map(|index| (format!("k{index}"), json!("v"))).collect()
}

fn create(kind: &str, template: Value) -> Value {
    let template = merged(json!({"metadata": {"labels": {"app": "web"}}, "spec": {"containers": []}}), template);
    request::create(generate::object(kind, "web", &template), "shop", Some("dev"))
}

fn with_spec(kind: &str, spec: Value) -> Value {
    create(kind, json!({"spec": spec}))
}

fn terms(terms: Value) -> Value {
    json!({"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}})
}

fn apart(terms: Value) -> Value {
    json!({"affinity": {"podAntiAffinity": {REQUIRED: terms}}})
}

fn tolerations(count: usize) -> Value {
    json!({"tolerations": many(count, |key| json!({"key": key, "operator": "Exists"}))})
}

fn record_of_tolerations(count: usize) -> String {
    (0..count).map(|index| format!("toleration k{index} from tolerations.add\n")).collect()
}

#[rstest]
#[case::tolerations(9_000, |n| with_spec("Pod", tolerations(n)), "and 8990 more violations")]
#[case::tolerations_in_an_update(
    9_000,
    |n| request::update(with_spec("Pod", tolerations(n)), with_spec("Pod", tolerations(n - 1))["object"].take()),
    "spec.tolerations[8999]"
)]
#[case::empty_tolerations(9_000, |n| with_spec("Pod", json!({"tolerations": many(n, |_| json!({}))})), "more violations")]
#[case::lines_in_the_record(
    5_000,
    |n| create("Pod", json!({"spec": tolerations(n), "metadata": {"annotations": {RECORD: record_of_tolerations(n)}}})),
    r#""op":"remove""#
)]
#[case::lines_in_the_record_of_an_update(
    5_000,
    |n| {
        let stored = create("Pod", json!({"spec": tolerations(n), "metadata": {"annotations": {RECORD: record_of_tolerations(n)}}}));
        request::update(with_spec("Pod", json!({})), stored["object"].clone())
    },
    r#""key":"k4999""#
)]
#[case::node_terms(
    5_000,
    |n| with_spec("Pod", terms(many(n, |key| json!({"matchExpressions": [{"key": key, "operator": "Exists"}]})))),
    "nodeSelectorTerms/4999/matchExpressions/2"
)]
#[case::conflicting_terms(
    5_000,
    |n| with_spec("Deployment", terms(many(n, |key| json!({"matchExpressions": [{"key": "pool", "operator": "In", "values": [key]}]})))),
    "and 4990 more violations"
)]
#[case::requirements_on_one_key(
    5_000,
    |n| with_spec("Pod", terms(json!([{"matchExpressions": many(n, |key| json!({"key": "pool", "operator": "NotIn", "values": [key]}))}]))),
    "matchExpressions/5001"
)]
#[case::terms_beside_a_large_selector(
    5_000,
    |n| with_spec("Deployment", merged(terms(many(n, |key| json!({"matchExpressions": [{"key": key, "operator": "Exists"}]}))), json!({"nodeSelector": labels(n)}))),
    "and 9990 more violations"
)]
#[case::labels(5_000, |n| create("Pod", json!({"metadata": {"labels": labels(n)}})), r#""k4999":"v""#)]
#[case::label_keys(
    5_000,
    |n| create("Deployment", json!({"metadata": {"labels": labels(n)}, "spec": apart(json!([
        {"topologyKey": HOSTNAME, "labelSelector": {"matchLabels": labels(n)}, "matchLabelKeys": many(n, Value::from)},
    ]))})),
    "in both matchLabelKeys"
)]
#[case::anti_affinity_terms(
    5_000,
    |n| with_spec("Deployment", apart(many(n, |key| json!({"topologyKey": key, "labelSelector": {}})))),
    "capacity was not checked"
)]
#[case::constraints(
    5_000,
    |n| with_spec("Deployment", json!({"topologySpreadConstraints": many(n, |key| json!({"topologyKey": key, "maxSkew": 1}))})),
    "more warnings"
)]
#[case::containers(
    10_000,
    |n| with_spec("Pod", json!({"containers": many(n, |key| json!({"resources": {"limits": {format!("example.com/r{}", &key[1..]): 1}}}))})),
    r#""key":"gpu""#
)]
fn cost_grows_in_step_with(#[case] count: usize, #[case] request: fn(usize) -> Value, #[case] expected: &str) {
    let (meter, host) = (METER.lock().unwrap_or_else(|poisoned| poisoned.into_inner()), samples::cluster(100));
    let run = |count| (meter.admit(&request(count), &every_rule(), &host).unwrap(), meter.last().fuel);
    let ((_, tenth), (answer, whole)) = (run(count / 10), run(count));
    let said = format!("{:?} {:?} {}", answer.refusal, answer.warnings, serde_json::to_string(&answer.patch).unwrap());
    assert!(said.contains(expected), "{}", &said[..said.floor_char_boundary(3000)]);
    assert!(whole < MOST_FUEL && whole < 14 * tenth, "{tenth} fuel for a tenth, and {whole} for the whole");
}

fn same_terms(count: usize, key: &str) -> Value {
    terms(many(count, |_| json!({"matchExpressions": [{"key": key, "operator": "Exists"}]})))
}

/// Each grows as the product of two sizes. Wherever the limits let it in, it must finish in time.
#[rstest]
#[case::label_keys_by_a_long_value(
    |n| create("Pod", json!({"metadata": {"labels": {"a": "v".repeat(10 * n)}}, "spec": apart(json!([
        {"topologyKey": "a", "labelSelector": {}, "matchLabelKeys": many(n, |_| "a".into())},
    ]))})),
    json!({"highAvailability": true})
)]
#[case::tolerations_by_allowed_ones(
    |n| with_spec("Pod", json!({"tolerations": many(n, |_| json!({"key": "k999"}))})),
    json!({"tolerations": {"allow": many(1000, Value::from)}})
)]
#[case::terms_by_required_values(|n| with_spec("Pod", same_terms(n, "a")), json!({"nodes": {"require": {"pool": many(200, Value::from)}}}))]
#[case::terms_by_required_keys(|n| with_spec("Pod", same_terms(n, "a")), json!({"nodes": {"require": labels(100)}}))]
#[case::labels_by_rules(
    |n| create("Pod", json!({"metadata": {"labels": labels(n)}})),
    json!({"spread": many(100, |key| json!({"topologyKey": key})), "antiAffinity": many(100, |key| json!({"topologyKey": key}))})
)]
#[case::terms_by_ordinals(
    |n| merged(with_spec("StatefulSet", same_terms(n, "a")), json!({"object": {"spec": {"replicas": 1_000_000}}})),
    json!({"nodes": {"require": {"zone": {"byIndex": many(300, Value::from)}}}})
)]
#[case::terms_by_nodes(|n| with_spec("Deployment", same_terms(n, "absent")), json!({"capacity": "Deny"}))]
fn no_product_of_sizes_nears_the_timeout(#[case] request: fn(usize) -> Value, #[case] settings: Value) {
    let (meter, host) = (METER.lock().unwrap_or_else(|poisoned| poisoned.into_inner()), samples::cluster(2_000));
    for count in [30, 100, 300, 1_000, 3_000, 9_000, 30_000] {
        meter.admit(&request(count), &settings, &host).unwrap();
        let cost = meter.last();
        assert!(cost.fuel < MOST_FUEL && cost.memory < 128 << 20, "{count}: {cost:?}");
    }
}

fn refusal_of(payload: &[u8]) -> String {
    let response: Value = serde_json::from_slice(&Module::built().call("validate", payload, None).unwrap()).unwrap();
    assert_eq!(response["accepted"], false);
    text(&response["message"]).to_owned()
}

/// The payload for a Pod, with `field` of its spec set to this JSON text.
fn payload_with(field: &str, json: &str) -> String {
    let payload = json!({"request": with_spec("Pod", json!({field: "HERE"})), "settings": {"highAvailability": true}});
    payload.to_string().replace("\"HERE\"", json)
}

#[rstest]
#[case::nothing(b"", "EOF while parsing")]
#[case::not_text(b"\xff", "invalid utf-8")]
#[case::not_a_request(b"[]", "request: is missing")]
#[case::over_the_limit(vec![b' '; (8 << 20) + 1], "over the limit of 8 MiB")]
#[case::deep_placement(payload_with("affinity", &"[".repeat(100_000)), "cannot read the object")]
#[case::deep_containers(payload_with("containers", &("[".repeat(100_000) + &"]".repeat(100_000))), "recursion limit")]
#[case::a_million_tolerations(payload_with("tolerations", &format!("[{}{{}}]", "{},".repeat(999_999))), "over the limit of 512 KiB")]
#[case::too_many_rules(payload_with("tolerations", &format!("[{}{{}}]", "{},".repeat(10_000))), "over the limit of 10000")]
#[case::huge_seconds(
    payload_with("tolerations", r#"[{"tolerationSeconds":99999999999999999999}]"#),
    "spec.tolerations[0].tolerationSeconds"
)]
#[case::huge_skew(payload_with("topologySpreadConstraints", r#"[{"maxSkew":4294967296}]"#), "[0].maxSkew")]
fn rejects(#[case] payload: impl AsRef<[u8]>, #[case] cause: &str) {
    let message = refusal_of(payload.as_ref());
    assert!(message.contains(cause), "{message}");
}

#[test]
fn returns_deep_nesting_and_huge_numbers_outside_placement_untouched() {
    let deep = format!("{}1e999{}", "[".repeat(100_000), "]".repeat(100_000));
    let response = Module::built().call("validate", payload_with("future", &deep).as_bytes(), None).unwrap();
    assert!(String::from_utf8(response).unwrap().contains(&deep));
}

#[test]
fn gives_up_on_capacity_rather_than_run_out_of_time() {
    let many_terms = terms(many(5_000, |key| json!({"matchExpressions": [{"key": key, "operator": "Exists"}]})));
    let answer = Module::built()
        .admit(&with_spec("Deployment", many_terms), &json!({"capacity": "Deny"}), &samples::cluster(5_000))
        .unwrap();
    assert!(answer.refusal.is_none() && answer.warnings[0].starts_with("capacity was not checked"), "{answer:?}");
}

#[rstest]
#[case::overrides(json!({"overrides": many(2_001, |_| json!({}))}), "overrides: 2001 entries is over the limit of 2000")]
#[case::tolerations(json!({"tolerations": {"deny": many(1_001, Value::from)}}), "over the limit of 1000")]
#[case::node_keys(json!({"nodes": {"require": labels(101)}}), "over the limit of 100")]
#[case::merged_values(
    json!({"nodes": {"require": {"a": many(1_000, Value::from)}}, "overrides": many(500, |_| json!({}))}),
    "over the limit of 500000"
)]
#[case::bytes(json!({"zoneKey": "x".repeat(2 << 20)}), "over the limit of 2 MiB")]
fn refuses_settings_with_too_many(#[case] settings: Value, #[case] cause: &str) {
    let fault = Module::built().fault_in(&settings).unwrap().unwrap();
    assert!(fault.contains(cause), "{fault}");
}

#[test]
fn checks_the_largest_settings_in_time() {
    let meter = METER.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let values: Value = (0..10).map(|index| (format!("k{index}"), many(24, Value::from))).collect();
    let overrides = many(2_000, |key| json!({"nodes": {"deny": {"k1": format!("not-{key}")}}}));
    let settings =
        json!({"nodes": {"require": values}, "tolerations": {"add": many(1_000, Value::from)}, "overrides": overrides});
    assert_eq!(meter.fault_in(&settings).unwrap(), None);
    assert!(meter.last().fuel < MOST_FUEL, "{:?}", meter.last());
}

fn pointers(value: &Value, path: &str) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(key, child)| (key.replace('/', "~1"), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(index, child)| (index.to_string(), child)).collect(),
        _ => Vec::new(),
    };
    children
        .into_iter()
        .flat_map(|(step, child)| pointers(child, &format!("{path}/{step}")))
        .chain([path.to_owned()])
        .collect()
}

/// Every part of some random requests and settings is replaced in turn by each other type.
#[test]
fn survives_the_wrong_type_in_every_field() {
    let mut named_faults = 0;
    for (seed, kind) in (0..16).zip(["Pod", "Deployment", "DaemonSet", "CronJob"].into_iter().cycle()) {
        let (settings, template, namespace) =
            Dice::seeded(seed, |dice| (generate::settings(dice), generate::template(dice), generate::namespace(dice)));
        let host: SharedHost = Arc::new(OfflineCluster::new([&namespace]));
        let payload = json!({"request": create(kind, template), "settings": settings});
        for pointer in pointers(&payload, "").into_iter().filter(|pointer| !pointer.is_empty()) {
            for wrong in [json!(null), json!(true), json!(-1), json!(1e300), json!("\n"), json!([[]]), json!({"\n": 1})]
            {
                let mut broken = payload.clone();
                *broken.pointer_mut(&pointer).unwrap() = wrong;
                let fault = Module::built().fault_in(&broken["settings"]).expect(&pointer);
                let Answer { refusal, warnings, .. } =
                    Module::built().admit(&broken["request"], &broken["settings"], &host).expect(&pointer);
                assert!(
                    fault.iter().chain(&refusal).chain(&warnings).all(|line| !line.is_empty() && !line.contains('\n')),
                    "{pointer}"
                );
                if let Some(cause) =
                    refusal.as_deref().and_then(|message| message.strip_prefix("cannot read the object: "))
                {
                    let field =
                        pointer.rsplit('/').find(|step| step.parse::<usize>().is_err()).unwrap().replace("~1", "/");
                    assert!(
                        cause.contains(&field) || cause.contains("is missing") || field == "object",
                        "{pointer}: {cause}"
                    );
                    named_faults += 1;
                }
            }
        }
    }
    assert!(named_faults > 1000, "{named_faults}");
}
