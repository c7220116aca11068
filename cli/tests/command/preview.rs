//! What `preview` says of the workloads that it has read.

use expect_test::expect_file;
use rstest::rstest;
use serde_json::{Value, json};

use crate::{Run, WEB, each, folder_of, list, run, run_in, web_with, yaml};

const TYPO: &str = "nodes: {require: {pool: genral}}";
const BARE_POD: &str = "{apiVersion: v1, kind: Pod, spec: {template: null, containers: [{name: main}]}}";
const SANDBOXED: &str = "spec: {template: {spec: {runtimeClassName: sandbox}}}";
const ON_GPUS: &str = "spec: {template: {spec: {nodeSelector: {pool: gpu}}}}";

fn preview(settings: &str, flags: &str, objects: &[Value]) -> Run {
    run_in(folder_of(&[("settings.yaml", settings)]), &format!("preview -s settings.yaml {flags}"), list(objects))
}

fn node(name: &str, labels: &str, taints: &str) -> Value {
    yaml(&format!(
        "{{apiVersion: v1, kind: Node, metadata: {{name: {name}, labels: {{kubernetes.io/hostname: {name}, {labels}}}}}, \
         spec: {{taints: [{taints}]}}}}"
    ))
}

/// Two general nodes, a tainted one, and a RuntimeClass for that.
fn in_cluster(workload: Value) -> Vec<Value> {
    let class = "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, \
                 scheduling: {nodeSelector: {pool: gpu}, tolerations: [{key: sku, operator: Exists}]}}";
    let gpu = node("c", "pool: gpu", "{key: sku, value: gpu, effect: NoSchedule}");
    vec![workload, node("a", "pool: general", ""), node("b", "pool: general", ""), gpu, yaml(class)]
}

#[rstest]
#[case::text("", "../golden/demo.txt")]
#[case::summary("--summary", "../golden/summary.txt")]
#[case::json("-o json", "../golden/demo.json")]
#[case::sarif("-o sarif", "../golden/demo.sarif")]
fn previews_a_folder(#[case] flags: &str, #[case] golden: &str) {
    let Run { code, output, .. } = run(&format!("preview -s examples/demo.yaml {flags} examples/manifests"), "");
    expect_file![golden].assert_eq(&output.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    assert_eq!(code, 1);
}

#[test]
fn takes_settings_from_a_policy_and_exits_with_0() {
    let Run { code, output, .. } = run("preview --settings deploy/policy.yaml", WEB);
    assert!(output.ends_with("1 workload: 0 refused, 0 with warnings, 1 changed\n"), "{output}");
    assert_eq!(code, 0);
}

#[test]
fn previews_a_live_cluster_once_for_each_workload() {
    let stored = |kind: &str, name: &str, owner: Option<(&str, &str)>| {
        let owners = owner.map(|(kind, name)| json!([{"kind": kind, "name": name, "controller": true}]));
        let mut object = web_with(if kind == "Pod" { BARE_POD } else { "{}" });
        (object["kind"], object["metadata"]) =
            (kind.into(), json!({"name": name, "uid": "1", "ownerReferences": owners}));
        if kind == "Pod" {
            object["spec"]["nodeName"] = "n0".into();
        }
        object
    };
    let input = list(&[
        stored("Deployment", "web", None),
        stored("ReplicaSet", "web-1", Some(("Deployment", "web"))),
        stored("Pod", "web-1-a", Some(("ReplicaSet", "web-1"))),
        stored("Pod", "db-0", Some(("Database", "db"))),
        stored("DaemonSet", "agent", None),
    ]);
    let report = run("preview -s examples/tenant-pools.yaml -o json", input).json();
    let outcome = |each: &Value| json!([each["name"], each["refusal"].is_string(), each["podsRefused"]]);
    let outcomes: Value = report["workloads"].as_array().unwrap().iter().map(outcome).collect();
    // The running DaemonSet is not narrowed: its next change is refused, while its pods are not.
    assert_eq!(outcomes, json!([["web", false, false], ["db-0", false, false], ["agent", true, false]]));
    assert_eq!(report["assumedNamespaces"], json!(["default"]));
}

#[test]
fn matches_overrides_against_a_namespace_in_the_input() {
    let namespace = yaml("{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {team: payments}}}");
    let report = run("preview -s examples/tenant-pools.yaml -o json", list(&[yaml(WEB), namespace])).json();
    assert_eq!(
        (&report["workloads"][0]["overrides"], &report["assumedNamespaces"]),
        (&json!(["payments"]), &json!([]))
    );
}

#[test]
fn escapes_names_for_the_terminal() {
    let output = preview("highAvailability: true", "", &[web_with(r#"metadata: {name: "a\e[2Jb\nc"}"#)]).output;
    assert!(output.starts_with(r"Deployment default/a\u{1b}[2Jb\nc "), "{output}");
}

#[rstest]
#[case::a_mistyped_value(TYPO, "{}")]
#[case::when_capacity_warns(&format!("{TYPO}\ncapacity: Warn"), "{}")]
#[case::when_capacity_denies(&format!("{TYPO}\ncapacity: Deny"), "{}")]
#[case::when_an_override_turns_it_off(&format!("{TYPO}\ncapacity: Warn\noverrides: [{{capacity: ignore}}]"), "{}")]
#[case::a_running_workload(TYPO, "metadata: {uid: '1'}")]
#[case::a_job(TYPO, "{apiVersion: batch/v1, kind: Job}")]
#[case::a_daemon_set(TYPO, "kind: DaemonSet")]
#[case::a_custom_kind(TYPO, "{apiVersion: example.com/v1, kind: Fleet}")]
#[case::a_bare_pod(TYPO, BARE_POD)]
#[case::a_running_pod(
    TYPO,
    "{apiVersion: v1, kind: Pod, metadata: {uid: '1'}, spec: {template: null, containers: [], nodeName: a}}"
)]
#[case::a_runtime_class("nodes: {require: {disk: ssd}}", SANDBOXED)]
#[case::one_replica_too_many("antiAffinity: [{topologyKey: hostname, type: Required}]", "spec: {replicas: 3}")]
#[case::a_later_replica(
    "nodes: {require: {pool: {byIndex: [general, genral]}}}",
    "{kind: StatefulSet, spec: {replicas: 2}}"
)]
#[case::a_mistyped_toleration("tolerations: {add: sku=gpus}", ON_GPUS)]
#[case::beside_a_toleration_that_it_needs("{tolerations: {add: sku}, nodes: {require: {disk: sdd}}}", ON_GPUS)]
fn fails_settings_that_leave_pods_with_no_node(#[case] settings: &str, #[case] patch: &str) {
    let Run { code, output, .. } = preview(settings, "--summary", &in_cluster(web_with(patch)));
    assert!(output.starts_with("The settings would leave replacement pods with no node for:\n"), "{output}");
    assert!(output.contains("would stay Pending") && output.contains("1 workload: 1 with no node"), "{output}");
    assert_eq!(code, 1);
}

#[rstest]
#[case::the_right_value("nodes: {require: {pool: general}}", "{}", &[])]
#[case::a_daemon_set("nodes: {require: {pool: general}}", "kind: DaemonSet", &[])]
#[case::the_right_toleration("tolerations: {add: sku=gpu}", ON_GPUS, &[])]
#[case::a_runtime_classs_toleration("nodes: {require: {pool: gpu}}", SANDBOXED, &[])]
#[case::a_pool_that_may_grow(&format!("{TYPO}\nautoscaler: {{pools: [{{name: a, labels: {{pool: genral}}}}]}}"), "{}", &[])]
#[case::a_finished_job(TYPO, "{apiVersion: batch/v1, kind: Job, status: {conditions: [{type: Complete, status: 'True'}]}}", &[])]
#[case::no_replicas(TYPO, "spec: {replicas: 0}", &[])]
#[case::the_authors_own_mistake(
    "{nodes: {require: {pool: general}}, tolerations: {add: spot}}",
    "spec: {template: {spec: {nodeSelector: {disk: sdd}}}}",
    &["pending-anyway"]
)]
fn does_not_blame_the_settings_for(#[case] settings: &str, #[case] patch: &str, #[case] notes: &[&str]) {
    let done = preview(settings, "-o json", &in_cluster(web_with(patch)));
    assert_eq!((done.code, each(&done.json()["notes"], "code")), (0, json!(notes)), "{}", done.output);
}

#[test]
fn says_once_that_it_has_no_nodes() {
    let objects = [yaml(WEB), web_with("metadata: {name: cart}")];
    let Run { code, output, .. } = preview("capacity: Deny", "--fail-on warning", &objects);
    assert_eq!((code, output.matches("capacity was not checked").count()), (0, 1), "{output}");
}

#[rstest]
#[case::karpenter("true", "topology.kubernetes.io/zone: a, karpenter.sh/nodepool: a", &["light-suits"])]
#[case::no_zones("Light", "pool: a", &["light-needs-zones"])]
#[case::both_suit("true", "topology.kubernetes.io/zone: a", &[])]
fn says_once_which_form_suits_the_nodes(#[case] form: &str, #[case] labels: &str, #[case] notes: &[&str]) {
    let web = web_with("spec: {replicas: 3}");
    let report =
        preview(&format!("highAvailability: {form}"), "-o json", &[web.clone(), web, node("a", labels, "")]).json();
    assert_eq!(each(&report["notes"], "code"), json!(notes));
}

#[test]
fn judges_pods_with_their_runtime_class() {
    let report = preview("tolerations: {deny: sku}", "-o json", &in_cluster(web_with(SANDBOXED))).json();
    let outcome = &report["workloads"][0];
    assert_eq!(
        (each(&outcome["findings"], "code"), &outcome["podsRefused"]),
        (json!(["toleration-denied"]), &json!(true))
    );
}

#[test]
fn shows_each_kind_of_replica_once() {
    let settings = "nodes: {require: {rack: {byIndex: [r1, r2]}}}\n\
                    overrides: [{name: floor, match: {firstReplicas: 1}, nodes: {require: {disk: ssd}}}]";
    let objects = [web_with("{kind: StatefulSet, spec: {replicas: 6}}")];
    expect_file!["../golden/replicas.txt"].assert_eq(&preview(settings, "", &objects).output);
    let replicas = &preview(settings, "-o json", &objects).json()["workloads"][0]["replicas"];
    assert_eq!([each(replicas, "ordinal"), each(replicas, "count")], [json!([0, 1, 2]), json!([1, 3, 2])]);
}

#[test]
fn lists_every_finding_where_the_message_stops_at_ten() {
    let tolerations: Vec<_> = (0..12).map(|index| json!({"key": format!("k{index}")})).collect();
    let web = web_with(&format!("spec: {{template: {{spec: {{tolerations: {}}}}}}}", json!(tolerations)));
    let report = preview("tolerations: {allow: []}", "-o json", &[web]).json();
    assert_eq!(each(&report["workloads"][0]["findings"], "code"), json!(vec!["toleration-not-allowed"; 12]));
}

#[test]
fn names_what_is_exempt_and_what_matched_nothing() {
    let settings = "highAvailability: true\nexempt: {namespaces: [ops-*, monitorng], users: velero}\noverrides:\n\
                    - {name: used, match: {namespaces: default}, keepSpread: false}\n\
                    - {name: idle, match: {namespaces: ops-1}, keepSpread: false}";
    let output = preview(settings, "", &[yaml(WEB), web_with("metadata: {namespace: ops-1}")]).output;
    assert!(
        output.contains("(standard input:1)\n  exempt: its namespace matches \"ops-*\" in exempt.namespaces\n\n"),
        "{output}"
    );
    let last: Vec<_> = output.lines().skip_while(|line| !line.starts_with("note: capacity")).skip(1).collect();
    let expected = [
        "note: the override \"idle\" matched no workload",
        "note: \"monitorng\" in exempt.namespaces matched no workload",
        "note: exempt.users was not tried, since a manifest names no user; `pod-placement test` can try it",
        "2 workloads: 0 refused, 0 with warnings, 1 changed, 1 exempt",
    ];
    assert_eq!(last, expected);
}

#[rstest]
#[case::of_a_workload("{onViolation: Warn, nodes: {require: {pool: general}}}")]
#[case::of_the_settings("{highAvailability: true, exempt: {users: 'alice, bob'}}")]
fn fails_on_a_warning_when_asked(#[case] settings: &str) {
    let code = |flags| preview(settings, flags, &[web_with(ON_GPUS)]).code;
    assert_eq!((code(""), code("--fail-on warning")), (0, 1));
}

fn against(old: &str, new: &str) -> Run {
    let in_namespace = |name: &str| web_with(&format!("metadata: {{namespace: {name}}}"));
    let folder = folder_of(&[("old.yaml", old), ("new.yaml", new)]);
    let objects = [in_cluster(web_with(ON_GPUS)), vec![in_namespace("shop"), in_namespace("blog")]].concat();
    run_in(folder, "preview --settings new.yaml --against old.yaml", list(&objects))
}

#[test]
fn shows_only_what_new_settings_change() {
    let old = "nodes: {require: {pool: general}}";
    let new = format!(
        "{old}\noverrides:\n- {{name: shop, match: {{namespaces: shop}}, nodes: {{require: {{pool: genral}}}}}}\n\
         - {{name: ml, match: {{namespaces: default}}, nodes: {{require: {{pool: gpu}}}}, tolerations: {{add: sku}}}}"
    );
    let Run { code, output, .. } = against(old, &new);
    expect_file!["../golden/against.txt"].assert_eq(&output);
    assert_eq!(code, 1);
}

#[test]
fn sees_no_change_in_a_new_name_and_no_failure_in_an_old_one() {
    let named = |name| format!("overrides: [{{name: {name}, nodes: {{require: {{pool: general}}}}}}]");
    let Run { code, output, .. } = against(&named("all"), &named("everyone"));
    assert_eq!((code, &*output), (0, "0 of 3 workloads affected: 0 refused, 0 with warnings, 0 changed\n"));
}

#[test]
fn gives_sarif_a_code_a_file_and_a_line() {
    let manifests =
        format!("{WEB}---\n{}---\n{}\n", WEB.replace("{app: web}", "{app: 1}"), node("a", "pool: general", ""));
    let folder = folder_of(&[("settings.yaml", TYPO), ("apps/web shop#1.yaml", &manifests)]);
    let log = run_in(folder, "preview -s settings.yaml -o sarif ./apps", "").json();
    let gist = |result: &Value| {
        let place = &result["locations"][0]["physicalLocation"];
        json!([result["ruleId"], result["level"], place["artifactLocation"]["uri"], place["region"]["startLine"]])
    };
    let results: Value = log["runs"][0]["results"].as_array().unwrap().iter().map(gist).collect();
    let uri = "apps/web%20shop%231.yaml";
    assert_eq!(results, json!([["no-node", "error", uri, 1], ["unreadable", "error", uri, 11]]));
}
