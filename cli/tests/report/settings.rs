//! What `report --settings` adds.

use rstest::rstest;

use crate::cluster::{Cluster, nodes, three_zones};
use crate::each;

const BY_INDEX: &str = "nodes: {require: {ZONE: {byIndex: [a, b, c]}}}";
const BY_LABEL: &str = "nodes: {require: {ZONE: {fromLabel: home, among: [a, b]}}}";
const FLOOR: &str = "overrides: [{name: floor, match: {firstReplicas: 1}, nodes: {require: {ZONE: a}}}]";
const ONE_PER_ZONE: &str = "antiAffinity: [{topologyKey: ZONE, type: Required}]";

/// The patch that gives a pod what the policy would.
fn held_to(zone: &str, setting: &str, more_lines: &str) -> String {
    format!(
        "metadata: {{annotations: {{pod-placement/added: \"nodes with ZONE={zone} from {setting}{more_lines}\"}}}}
spec: {{affinity: {{nodeAffinity: {{REQUIRED: {{nodeSelectorTerms: [{{matchExpressions: [{{key: ZONE, operator: In, values: [{zone}]}}]}}]}}}}}}}}"
    )
}

fn stateful(placed: &str) -> Cluster {
    three_zones().workload("StatefulSet", "web", placed, "{}")
}

#[rstest]
#[case::missing(three_zones().web("a1 b1", "{}"), "highAvailability: true", "noticed rules-missing", "rollout restart")]
#[case::nothing_to_miss(three_zones().web("a1", "{}"), "highAvailability: true", "single", "")]
#[case::exempt(three_zones().web("a1 b1", "{}"), "{highAvailability: true, exempt: {namespaces: [default]}}", "healthy", "")]
#[case::stale(
    three_zones().web("a1", "{}").patch("web-", &held_to("a", "nodes.require", "")),
    "highAvailability: true",
    "noticed rules-stale",
    "rollout restart"
)]
#[case::on_a_forbidden_node(
    three_zones().web("a1", "{}"),
    "nodes: {require: {ZONE: b}}",
    "atRisk outside-limits rules-missing",
    "rollout restart"
)]
#[case::refused(
    three_zones().web("a1", "tolerations: [{key: sku, operator: Exists}]"),
    "tolerations: {deny: sku}",
    "atRisk replacement-refused",
    "change its template"
)]
#[case::only_warned_of(
    three_zones().web("a1", "tolerations: [{key: sku, operator: Exists}]"),
    "{tolerations: {deny: sku}, onViolation: Warn}",
    "atRisk outside-limits",
    "change its template"
)]
#[case::no_node_is_allowed(
    three_zones().web("a1", "{}"),
    "nodes: {require: {pool: none}}",
    "atRisk replacement-pending outside-limits rules-missing",
    "a restart will not help"
)]
#[case::too_few_zones(
    three_zones().web("b1 c1 a1 a2", "{}"),
    ONE_PER_ZONE,
    "atRisk replacement-pending rules-missing",
    "from antiAffinity preferred"
)]
#[case::settings_that_do_not_spread(three_zones().web("a1 a2", "{}"), "allowNodeName: false", "atRisk one-zone", "these settings add none")]
#[case::pinned_by_a_label(
    three_zones().web("a1 a2", "{}").patch("web", "{metadata: {labels: {home: a}}, spec: {template: {metadata: {labels: {home: a}}}}}"),
    BY_LABEL,
    "noticed rules-missing",
    ""
)]
#[case::in_the_zones_of_their_ordinals(
    stateful("a1 b1").patch("web-0", &held_to("a", "nodes.require", "")).patch("web-1", &held_to("b", "nodes.require", "")),
    BY_INDEX,
    "healthy",
    ""
)]
#[case::in_each_others_zones(stateful("b1 a1"), BY_INDEX, "atRisk outside-limits rules-missing", "rollout restart")]
#[case::a_later_pod_is_the_floor(
    three_zones().web("b1 a1", "{}").patch(
        "web-1",
        &held_to("a", "overrides[floor].nodes.require", "\\nearly replica from overrides[floor].match.firstReplicas"),
    ),
    FLOOR,
    "healthy",
    ""
)]
fn judges_by_the_settings(#[case] cluster: Cluster, #[case] settings: &str, #[case] verdict: &str, #[case] mend: &str) {
    cluster.settings(settings).assert_reports(verdict, mend);
}

#[rstest]
#[case::karpenter("true", "metadata: {labels: {karpenter.sh/nodepool: default}}", &["light-suits"])]
#[case::a_node_without_a_zone("Light", "metadata: {labels: {ZONE: null}}", &["light-needs-zones"])]
#[case::neither("true", "{}", &[])]
fn says_when_the_nodes_call_for_the_other_form(#[case] form: &str, #[case] patch: &str, #[case] notes: &[&str]) {
    let cluster =
        nodes("a1 b1 c1").patch("c1", patch).web("a1 b1", "{}").settings(&format!("highAvailability: {form}"));
    assert_eq!(each(&cluster.run(&["report", "-o", "json"]).json()["notes"], "code"), notes);
}
