//! `pod-placement manifests`, as a user runs it.

use std::process::{Command, Output};

use rstest::rstest;
use serde_json::{Value, json};

const MODULE: &str = "registry://ghcr.io/shop/pod-placement:v1";

fn run(command: &str, flag: &[&str], settings: &str, further: &[&str]) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, settings).unwrap();
    let mut program = Command::new(env!("CARGO_BIN_EXE_pod-placement"));
    program.arg(command).args(flag).arg(file.path()).args(further).output().unwrap()
}

fn manifests(settings: &str, arguments: &[&str]) -> Output {
    run("manifests", &["--settings"], settings, arguments)
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

fn objects(settings: &str, arguments: &[&str]) -> Vec<Value> {
    let output = manifests(settings, &[&["--module", MODULE], arguments].concat());
    assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), ""));
    let checked = run("check", &[], text(&output.stdout), &[]);
    assert!(checked.status.success(), "{}", text(&checked.stderr));
    serde_saphyr::from_multiple(text(&output.stdout)).unwrap()
}

/// Each policy's name, less `pod-placement`, and its spec.
fn policies(settings: &str) -> Vec<(String, Value)> {
    let named = |mut object: Value| {
        let name = object["metadata"]["name"].as_str()?.replace("pod-placement", "");
        (object["kind"] == "ClusterAdmissionPolicy").then(|| (name, object["spec"].take()))
    };
    objects(settings, &[]).into_iter().filter_map(named).collect()
}

fn words(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

#[rstest]
#[case::soft("highAvailability: true", ":Ignore -keep-spread:Ignore -audit:Ignore")]
#[case::no_ranks("{highAvailability: Light, keepSpread: false}", ":Ignore -audit:Ignore")]
#[case::only_ranks("keepSpread: true", "-keep-spread:Ignore")]
#[case::preference("nodes: {prefer: {pool: spot}}", ":Ignore -audit:Ignore")]
#[case::capacity("capacity: Deny", ":Ignore -scale:Ignore")]
#[case::hard_spread("spread: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]", ":Fail -audit:Ignore")]
#[case::hard_term("antiAffinity: [{topologyKey: hostname, type: Required}]", ":Fail -audit:Ignore")]
#[case::added_toleration("tolerations: {add: [spot]}", ":Fail -audit:Ignore")]
#[case::limit("tolerations: {allow: '[]'}", ":Fail -validating:Fail -audit:Ignore")]
#[case::annotations("namespaceAnnotations: true", ":Fail -validating:Fail -audit:Ignore")]
#[case::limit_in_an_override(
    "overrides: [{match: {namespaces: a}, nodes: {require: {pool: a}}}]",
    ":Fail -validating:Fail -audit:Ignore"
)]
#[case::already_validating("{mutate: false, tolerations: {deny: [sku]}}", ":Fail -audit:Ignore")]
#[case::only_warnings("{mutate: false, onViolation: Warn, tolerations: {deny: [sku]}}", ":Ignore -audit:Ignore")]
fn prints_the_instances_that_the_settings_need(#[case] settings: &str, #[case] expected: &str) {
    let brief = |(name, spec): &(String, Value)| format!("{name}:{}", spec["failurePolicy"].as_str().unwrap());
    assert_eq!(policies(settings).iter().map(brief).collect::<Vec<_>>().join(" "), expected);
}

#[rstest]
#[case::nothing("nodes: {prefer: {pool: spot}}", "")]
#[case::peers("spread: [{topologyKey: zone}]", "statefulsets")]
#[case::ranks("highAvailability: true", "nodes replicationcontrollers pods* replicasets statefulsets")]
#[case::limits("namespaceAnnotations: true", "namespaces runtimeclasses")]
#[case::floor(
    "overrides: [{match: {firstReplicas: 1}, nodes: {prefer: {pool: a}}}]",
    "replicationcontrollers pods* replicasets"
)]
#[case::capacity(
    "{capacity: Warn, autoscaler: {karpenter: true}}",
    "persistentvolumes replicationcontrollers nodes* persistentvolumeclaims* pods* deployments replicasets \
     statefulsets nodepools*"
)]
fn grants_only_what_the_settings_read(#[case] settings: &str, #[case] listed_ones_starred: &str) {
    let mut granted = Vec::new();
    for rule in objects(settings, &[]).iter().filter_map(|object| object["rules"].as_array()).flatten() {
        let star = if words(&rule["verbs"]).any(|verb| verb == "list") { "*" } else { "" };
        granted.extend(words(&rule["resources"]).map(|resource| format!("{resource}{star}")));
    }
    assert_eq!(granted.join(" "), listed_ones_starred);
}

#[rstest]
#[case::soft("{highAvailability: true, capacity: Warn}", 1)]
#[case::limit("nodes: {require: {pool: general}}", 2)]
#[case::capacity_alone("capacity: Warn", 0)]
fn a_new_pod_waits_for_few_calls(#[case] settings: &str, #[case] calls: usize) {
    let is_called = |(_, spec): &&(String, Value)| {
        let on_pods = |rule: &Value| words(&rule["resources"]).any(|resource| resource == "pods");
        spec["rules"].as_array().unwrap().iter().any(on_pods) && spec["matchConditions"][0]["expression"] != "false"
    };
    assert_eq!(policies(settings).iter().filter(is_called).count(), calls);
}

#[test]
fn no_override_makes_a_validating_instance_mutate() {
    let settings = "{mutate: false, nodes: {require: {pool: a}}, overrides: [{match: {namespaces: a}, mutate: true}]}";
    let switches = |(_, spec): &(String, Value)| json!([spec["mutating"], spec["settings"]["overrides"][0]["mutate"]]);
    let found: Value = policies(settings).iter().map(switches).collect();
    assert_eq!(found, json!([[true, true], [false, false], [false, false]]));
}

#[test]
fn a_node_label_with_no_value_survives_kubectl() {
    for (_, spec) in
        policies("{nodes: {deny: {edge: }}, overrides: [{match: {namespaces: a}, nodes: {require: {gpu: }}}]}")
    {
        let settings = &spec["settings"];
        assert_eq!(
            [&settings["nodes"]["deny"]["edge"], &settings["overrides"][0]["nodes"]["require"]["gpu"]],
            ["*"; 2]
        );
    }
}

#[rstest]
#[case::by_default("{}", json!(["kube-system"]), Value::Null)]
#[case::none("{kubeSystem: false}", Value::Null, Value::Null)]
#[case::names_and_globs(
    "{namespaces: [a, kube-system, ci-*, b?]}",
    json!(["kube-system", "a"]),
    json!("!request.namespace.matches('^(ci-.*|b.)$')")
)]
fn exempt_namespaces_are_left_out(#[case] exempt: &str, #[case] names: Value, #[case] condition: Value) {
    let (_, spec) = policies(&format!("{{highAvailability: true, exempt: {exempt}}}")).remove(0);
    assert_eq!(spec["namespaceSelector"]["matchExpressions"][0]["values"], names);
    assert_eq!(spec["matchConditions"][1]["expression"], condition);
}

#[test]
fn another_policy_server_can_run_it() {
    let printed = objects("highAvailability: true", &["--policy-server", "own", "--service-account", "admission:own"]);
    assert_eq!(printed[1]["subjects"], json!([{"kind": "ServiceAccount", "namespace": "admission", "name": "own"}]));
    for policy in &printed[2..] {
        assert_eq!([&policy["spec"]["policyServer"], &policy["spec"]["module"]], ["own", MODULE]);
    }
}

#[rstest]
#[case::unknown(&[], json!([[10, 10], [5, 5], [5, 5]]))]
#[case::later_than_the_open_instances(&["--server-timeout", "10"], json!([[10, 10], [5, null], [5, null]]))]
#[case::later_than_all(&["--server-timeout", "30"], json!([[10, null], [5, null], [5, null]]))]
fn kubewardens_timeout_is_as_late_as_it_can_be(#[case] arguments: &[&str], #[case] expected: Value) {
    let timeouts = |policy: &Value| json!([policy["spec"]["timeoutSeconds"], policy["spec"]["timeoutEvalSeconds"]]);
    let printed = objects("{highAvailability: true, tolerations: {add: spot}}", arguments);
    assert_eq!(printed[2..].iter().map(timeouts).collect::<Value>(), expected);
}

#[test]
fn a_placeholder_module_is_warned_of() {
    let output = manifests("highAvailability: true", &["--module", "registry://registry.example/change-me/it:v1"]);
    assert!(output.status.success() && text(&output.stderr).contains("give --module"));
}

#[rstest]
#[case::empty_settings("{}", &[], "ask for nothing")]
#[case::misspelt("highAvailabilty: true", &[], "highAvailabilty")]
#[case::account("highAvailability: true", &["--service-account", "own"], "NAMESPACE:NAME")]
#[case::early_timeout("highAvailability: true", &["--server-timeout", "5"], "--server-timeout")]
#[case::module("highAvailability: true", &["--module", "a b"], "not a URL")]
fn bad_input_prints_nothing_to_apply(#[case] settings: &str, #[case] arguments: &[&str], #[case] cause: &str) {
    let output = manifests(settings, arguments);
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(2), ""));
    assert!(text(&output.stderr).contains(cause), "{}", text(&output.stderr));
}
