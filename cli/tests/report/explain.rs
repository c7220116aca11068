//! `explain`.

use rstest::rstest;

use crate::cluster::{CORDONED, Cluster, HARD_ZONES, ONE_PER_NODE, THREE_CPUS, nodes, three_zones};
use crate::each;

const BESIDE_DB: &str =
    "affinity: {podAffinity: {REQUIRED: [{topologyKey: ZONE, labelSelector: {matchLabels: {app: db}}}]}}";
const PORT: &str = "containers: [{ports: [{hostPort: 80}]}]";

fn tainted(key: &str) -> Cluster {
    nodes("a1").patch("a1", &format!("spec: {{taints: [{{key: {key}, effect: NoSchedule}}]}}"))
}

#[rstest]
#[case::selector(nodes("a1").web("-", "nodeSelector: {pool: x}"), &["selection"], "drop the nodeSelector \"pool=x\"")]
#[case::taint(tainted("sku").web("-", "{}"), &["taint"], "tolerate the NoSchedule taint \"sku\"")]
#[case::failed_node(tainted("node.kubernetes.io/unreachable").web("-", "{}"), &["taint"], "repair \"a1\"")]
#[case::two_steps(tainted("sku").patch("a1", CORDONED).web("-", "{}"), &["taint"], "uncordon \"a1\", and tolerate")]
#[case::anti_affinity(nodes("a1").web("a1 -", ONE_PER_NODE), &["affinity"], "add a node like \"a1\"")]
#[case::anothers_anti_affinity(nodes("a1").workload("Job", "db", "a1", ONE_PER_NODE).web("-", "{}"), &["affinity"], "add a node")]
#[case::affinity(nodes("a1").web("-", BESIDE_DB), &["affinity"], "make the required pod affinity preferred")]
#[case::spread(nodes("a1 b1").patch("b1", CORDONED).web("a1 -", HARD_ZONES), &["taint", "spread"], "uncordon \"b1\"")]
#[case::full_and_cordoned(nodes("a1").patch("a1", CORDONED).web("a1 -", THREE_CPUS), &["taint"], "mend: add a node like")]
#[case::port(nodes("a1").web("a1 -", PORT), &["resources"], "add a node like")]
#[case::full(nodes("a1").web("a1 -", THREE_CPUS), &["resources"], "add a node like")]
#[case::nearly_enough(
    nodes("a1").workload("Job", "db", "a1", &THREE_CPUS.replace('3', "1500m")).web("-", THREE_CPUS),
    &["resources"],
    "request at most 2500m of \"cpu\""
)]
#[case::volume(nodes("a1").web("-", "{}").volume("web-0", "b"), &["volume"], "a restart will not help")]
#[case::volume_on_a_cordoned_node(
    nodes("a1 b1").patch("b1", CORDONED).web("-", "{}").volume("web-0", "b"),
    &["taint", "volume"],
    "uncordon \"b1\""
)]
#[case::nothing_that_it_can_see(nodes("a1").web("-", "{}"), &["fits"], "the scheduler last said: no nodes")]
fn says_what_rules_each_node_out(#[case] cluster: Cluster, #[case] codes: &[&str], #[case] words: &str) {
    let explanation = cluster.run(&["explain", "deploy/web", "-o", "json"]).json();
    assert_eq!(each(&explanation["pending"][0]["groups"], "code"), codes);
    let run = cluster.run(&["explain", "deploy/web"]);
    assert!(run.output.contains(words) && run.code == 1, "{}", run.output);
}

#[test]
fn offers_no_new_node_to_a_pod_that_is_tied_to_its_own() {
    let cluster = nodes("a1 a2").web("a1 -", &format!("{{nodeSelector: {{HOST: a1}}, {THREE_CPUS}}}"));
    let output = cluster.run(&["explain", "pod/web-1"]).output;
    assert!(output.contains("mend: drop the nodeSelector"), "{output}");
}

#[rstest]
#[case::running("a1", "missing     nodes with pool=x, from nodes.require", 0)]
#[case::only_a_template("", "policy      nodes with pool=x, from nodes.require", 0)]
fn tells_whose_each_rule_is(#[case] placed: &str, #[case] line: &str, #[case] code: i32) {
    let cluster = nodes("a1").patch("a1", "metadata: {labels: {pool: x}}").web(placed, "nodeSelector: {ZONE: a}");
    let run = cluster.settings("nodes: {require: {pool: x}}").run(&["explain", "Deployments.apps/web"]);
    assert!(run.output.contains("author      nodeSelector") && run.output.contains(line), "{}", run.output);
    assert_eq!(run.code, code);
}

#[rstest]
#[case::namespace(
    "Deployment",
    "a1",
    "{highAvailability: true, exempt: {namespaces: [def*]}}",
    "exempt: its namespace matches \"def*\"",
    0
)]
#[case::daemon("DaemonSet", "a1", "highAvailability: true", "exempt: its DaemonSet is judged instead", 0)]
#[case::refused("Deployment", "", "tolerations: {deny: sku}", "a new pod would be refused", 1)]
#[case::by_ordinal("StatefulSet", "a1 b1", "nodes: {require: {ZONE: {byIndex: [a, b]}}}", "Rules of web-1", 0)]
fn applies_the_settings(
    #[case] kind: &str,
    #[case] placed: &str,
    #[case] settings: &str,
    #[case] words: &str,
    #[case] code: i32,
) {
    let cluster = three_zones().workload(kind, "web", placed, "tolerations: [{key: sku, operator: Exists}]");
    let run = cluster.settings(settings).run(&["explain", &format!("{kind}/web")]);
    assert!(run.output.contains(words) && run.code == code, "{}{}", run.output, run.errors);
}

#[rstest]
#[case::no_kind("web", "write a kind and a name")]
#[case::unknown("sts/web", "there is no live StatefulSet \"web\" in any namespace")]
#[case::in_two_namespaces("deploy/web", "\"default\", \"other\"; choose one with -n")]
fn names_a_bad_target(#[case] target: &str, #[case] words: &str) {
    let cluster = three_zones().web("a1 b1", "{}").patch("web-1", "metadata: {namespace: other}");
    let run = cluster.run(&["explain", target]);
    assert!(run.errors.contains(words) && run.code == 2, "{}", run.errors);
}
