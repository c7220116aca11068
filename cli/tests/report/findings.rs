//! What `report` finds without settings.

use rstest::rstest;
use serde_json::json;

use crate::cluster::{CORDONED, Cluster, HARD_ZONES, THREE_CPUS, nodes, three_zones};

const RESTART: &str = "kubectl rollout restart deployment/web -n default";
const PREFERS_A: &str = "affinity: {nodeAffinity:
  {PREFERRED: [{weight: 9, preference: {matchExpressions: [{key: ZONE, operator: In, values: [a]}]}}]}}";
const TAINTED: &str = "spec: {taints: [{key: sku, effect: NoSchedule}]}";

fn cost(amount: i32) -> String {
    format!("metadata: {{annotations: {{controller.kubernetes.io/pod-deletion-cost: '{amount}'}}}}")
}

#[rstest]
#[case::even(three_zones().web("a1 b1 c1", "{}"), "healthy")]
#[case::fewer_replicas_than_zones(three_zones().web("a1 b1", "{}"), "healthy")]
#[case::one_replica(three_zones().web("a1", "{}"), "single")]
#[case::a_job(three_zones().workload("Job", "web", "a1 a1", "{}"), "single")]
#[case::a_cluster_of_one_zone(nodes("a1 a2").web("a1 a2", "{}"), "healthy")]
#[case::a_cluster_of_one_node(nodes("a1").web("a1 a1", "{}"), "pinned")]
#[case::selects_one_zone(three_zones().web("a1 a2", "nodeSelector: {ZONE: a}"), "pinned")]
#[case::prefers_one_zone(three_zones().web("a1 a2", PREFERS_A), "pinned")]
#[case::other_zones_are_tainted(nodes("a1 a2 b1").patch("b", TAINTED).web("a1 a2", "{}"), "pinned")]
#[case::gated(three_zones().web("-", "schedulingGates: [{name: queue}]"), "single")]
#[case::waiting_its_turn(three_zones().web("-", "{}").patch("web-0", "status: null"), "single")]
#[case::finished_pods(three_zones().web("a1 a1", "{}").patch("web-1", "status: {phase: Failed}"), "single")]
fn raises_no_alarm(#[case] cluster: Cluster, #[case] status: &str) {
    cluster.assert_reports(status, "");
    assert_eq!(cluster.run(&["report"]).code, 0);
}

#[rstest]
#[case::one_zone(three_zones().web("a1 a2", "{}"), "one-zone", RESTART)]
#[case::one_node(three_zones().web("a1 a1", "{}"), "one-node", RESTART)]
#[case::one_node_of_one_zone(nodes("a1 a2").web("a1 a1", "{}"), "one-node", RESTART)]
#[case::uneven(three_zones().web("a1 a2 a1 a2 b1 c1", "{}"), "uneven", RESTART)]
#[case::no_rule(three_zones().web("a1 a2", "{}"), "one-zone", "turn on highAvailability")]
#[case::a_rule_that_counts_old_pods(three_zones().web("a1 a2", HARD_ZONES), "one-zone", "kubectl delete pod/web-1")]
#[case::paused(three_zones().web("a1 a2", "{}").patch("web", "spec: {paused: true}"), "one-zone", "kubectl delete")]
#[case::volumes(three_zones().web("a1 a2", "{}").volume("web-0", "a").volume("web-1", "a"), "one-zone", "will not help")]
#[case::cordons(nodes("a1 a2 b1").patch("b", CORDONED).web("a1 a2", "{}"), "one-zone", "until there is room")]
#[case::full_zones(
    nodes("a1 a2 b1").workload("Job", "big", "b1", THREE_CPUS).web("a1 a2", THREE_CPUS),
    "one-zone",
    "until there is room"
)]
#[case::pending(nodes("a1").patch("a", CORDONED).web("-", "{}"), "pending", "kubectl uncordon node/a1")]
fn finds_a_risk(#[case] cluster: Cluster, #[case] code: &str, #[case] mend: &str) {
    cluster.assert_reports(&format!("atRisk {code}"), mend);
    assert_eq!(cluster.run(&["report"]).code, 1);
}

#[test]
fn counts_what_is_left_after_the_worst_zone_and_node() {
    let entry = three_zones().web("a1 a1 a2 b1 c1", "{}").entry("web");
    assert_eq!(entry["zones"], json!({"a": {"a1": 2, "a2": 1}, "b": {"b1": 1}, "c": {"c1": 1}}));
    assert_eq!([&entry["replicas"], &entry["leftAfterZone"], &entry["leftAfterNode"]], [5, 2, 3]);
}

#[test]
fn notices_a_rule_that_selects_no_sibling() {
    let cluster = three_zones().web("a1 b1 c1", &HARD_ZONES.replace("web", "wbe"));
    cluster.assert_reports("noticed rule-selects-no-sibling", "select labels that the replicas share");
    assert_eq!(cluster.run(&["report"]).code, 0);
}

#[test]
fn follows_deletion_costs_to_the_next_scale_down() {
    let youngest_is_alone = || three_zones().web("a1 a2 b1 c1", "{}");
    youngest_is_alone().assert_reports("noticed scale-down-unbalances", "pod-deletion-cost=-1");
    youngest_is_alone().patch("web-", &cost(1)).patch("web-1", &cost(-1)).assert_reports("healthy", "");
    three_zones().web("b1 c1 a1 a2", "{}").assert_reports("healthy", "");
}

#[test]
fn groups_an_operators_members_and_never_restarts_them() {
    let member = "metadata: {labels: {app: null, cnpg.io/cluster: web, cnpg.io/instanceName: x}}";
    let cluster = three_zones().workload("StatefulSet", "one", "a1", "{}").workload("StatefulSet", "two", "a2", "{}");
    let report = cluster.patch("one-", member).patch("two-", member).run(&["report", "-o", "json"]).json();
    let finding = &report["workloads"][0]["findings"][0];
    assert_eq!([&finding["code"], &finding["command"]], ["one-zone", "kubectl delete pod/two-0 -n default"]);
}
