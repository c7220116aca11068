//! Huge and malformed input gets a right answer or a clear refusal, at a cost that grows in step.

use std::sync::{Arc, LazyLock, Mutex};

use pod_placement_e2e::{Meter, Module, in_repository, merged, samples};
use pod_placement_harness::request::{self, text};
use pod_placement_harness::{Answer, OfflineCluster, Policy, SharedHost};
use pod_placement_model::meaning::{HOSTNAME, REQUIRED};
use pod_placement_model::{Dice, generate};
use rstest::rstest;
use serde_json::{Value, json};

/// Well under a second, against Kubewarden's 2 s timeout, at the rate that `make bench` shows for the capacity check.
const MOST_FUEL: u64 = 2_500_000_000;

static METER: LazyLock<Mutex<Meter>> =
    LazyLock::new(|| Mutex::new(Meter::load(&in_repository("policy.wasm")).unwrap()));

fn every_rule() -> Value {
    json!({
        "highAvailability": true, "capacity": "Warn", "onViolation": "Warn",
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

#[rstest]
#[case::tolerations(30_000, |n| with_spec("Pod", tolerations(n)), "and 29990 more violations")]
#[case::tolerations_in_an_update(
    30_000,
    |n| request::update(with_spec("Pod", tolerations(n)), with_spec("Pod", tolerations(n - 1))["object"].take()),
    "spec.tolerations[29999]"
)]
#[case::empty_tolerations(100_000, |n| with_spec("Pod", json!({"tolerations": many(n, |_| json!({}))})), "more violations")]
#[case::node_terms(
    10_000,
    |n| with_spec("Pod", terms(many(n, |key| json!({"matchExpressions": [{"key": key, "operator": "Exists"}]})))),
    "nodeSelectorTerms/9999/matchExpressions/2"
)]
#[case::conflicting_terms(
    10_000,
    |n| with_spec("Deployment", terms(many(n, |key| json!({"matchExpressions": [{"key": "pool", "operator": "In", "values": [key]}]})))),
    "and 9990 more violations"
)]
#[case::requirements_on_one_key(
    10_000,
    |n| with_spec("Pod", terms(json!([{"matchExpressions": many(n, |key| json!({"key": "pool", "operator": "NotIn", "values": [key]}))}]))),
    "matchExpressions/10001"
)]
#[case::terms_beside_a_large_selector(
    10_000,
    |n| with_spec("Deployment", merged(terms(many(n, |key| json!({"matchExpressions": [{"key": key, "operator": "Exists"}]}))), json!({"nodeSelector": labels(n)}))),
    "and 19990 more violations"
)]
#[case::labels(10_000, |n| create("Pod", json!({"metadata": {"labels": labels(n)}})), r#""k9999":"v""#)]
#[case::label_keys(
    10_000,
    |n| create("Deployment", json!({"metadata": {"labels": labels(n)}, "spec": apart(json!([
        {"topologyKey": HOSTNAME, "labelSelector": {"matchLabels": labels(n)}, "matchLabelKeys": many(n, Value::from)},
    ]))})),
    "in both matchLabelKeys"
)]
#[case::anti_affinity_terms(
    10_000,
    |n| with_spec("Deployment", apart(many(n, |key| json!({"topologyKey": key, "labelSelector": {}})))),
    "no node admits them"
)]
#[case::constraints(
    10_000,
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
#[case::not_a_request(b"[]", "expected a map, not a list")]
#[case::over_the_limit(vec![b' '; (16 << 20) + 1], "over the limit of 16 MiB")]
#[case::deep_placement(payload_with("affinity", &"[".repeat(100_000)), "cannot read the object")]
#[case::deep_containers(payload_with("containers", &("[".repeat(100_000) + &"]".repeat(100_000))), "recursion limit")]
#[case::a_million_tolerations(payload_with("tolerations", &format!("[{}{{}}]", "{},".repeat(999_999))), "over the limit of 100000")]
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
    let many_terms = terms(many(10_000, |key| json!({"matchExpressions": [{"key": key, "operator": "Exists"}]})));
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
