//! Shortages, each as a workload and a cluster.

use rstest::rstest;

use super::{Mend, Shortage};
use crate::Severity;
use crate::testing::Case;

const OWN: &str = "labelSelector: {matchLabels: {app: web}}";
const APART: &str = "apart: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]";
const TAINTED: &str = "taints: [{key: sku, effect: NoSchedule}]";

fn requesting(resources: &str) -> String {
    format!("spec: {{containers: [{{resources: {{requests: {{{resources}}}}}}}]}}")
}

fn spread_over(key: &str, more: &str) -> String {
    format!("spec: {{topologySpreadConstraints: [{{topologyKey: {key}, maxSkew: 1, {OWN}, {more}}}]}}")
}

fn pod_on(node: &str, labels: &str, spec: &str) -> String {
    format!("{{kind: Pod, metadata: {{name: {node}-guest, labels: {{{labels}}}}}, spec: {{nodeName: {node}, {spec}}}}}")
}

fn case(settings: &str, workload: &str, nodes: &str) -> Case {
    Case::new(&format!("{{capacity: Deny, {settings}}}"), &format!("{{kind: StatefulSet, {workload}}}")).on(nodes)
}

fn shortage(case: &Case) -> Option<(Shortage, Severity)> {
    case.decide().findings.into_iter().find_map(|finding| Some((*finding.shortage?, finding.severity)))
}

fn pending(case: &Case) -> u64 {
    shortage(case).map_or(0, |(shortage, _)| shortage.pending)
}

#[rstest]
#[case::one_to_a_node(APART, "[{}, {}]", 1)]
#[case::enough_nodes(APART, "[{}, {}, {}]", 0)]
#[case::too_large(&requesting("cpu: 32"), "[{has: {cpu: 8}}]", 3)]
#[case::room_for_two(&requesting("memory: 3Gi"), "[{has: {memory: 8Gi}}]", 1)]
#[case::a_resource_that_no_node_has(&requesting("a.io/gpu: 1"), "[{has: {cpu: 8}}]", 3)]
#[case::nodes_of_unknown_size(&requesting("a.io/gpu: 1"), "[{}]", 0)]
#[case::a_host_port("spec: {containers: [{ports: [{containerPort: 80, hostPort: 80}]}]}", "[{}]", 2)]
#[case::the_hosts_network("spec: {hostNetwork: true, containers: [{ports: [{containerPort: 80}]}]}", "[{}]", 2)]
#[case::an_empty_domain(&spread_over("rack", ""), &format!("[{{labels: {{rack: a}}}}, {{labels: {{rack: b}}, {TAINTED}}}]"), 2)]
#[case::too_few_domains(&spread_over("rack", "minDomains: 3"), "[{labels: {rack: a}}, {labels: {rack: b}}]", 1)]
fn counts_on_empty_nodes(#[case] workload: &str, #[case] nodes: &str, #[case] expected: u64) {
    assert_eq!(pending(&case("", workload, nodes)), expected);
}

#[rstest]
#[case::its_own_term("apart: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]", "")]
#[case::their_term(
    "",
    "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}"
)]
fn a_shortage_that_rests_on_other_pods_only_warns(#[case] workload: &str, #[case] their_spec: &str) {
    let (shortage, severity) =
        shortage(&case("", workload, "[{}]").with(&pod_on("n0", "app: db", their_spec))).unwrap();
    assert_eq!((shortage.pending, shortage.rests_on_other_pods, severity), (3, true, Severity::Warning));
}

#[rstest]
#[case::one_is_not_enough(1, 1)]
#[case::two_leave_no_shortage(2, 0)]
fn another_workloads_pods_count_towards_the_same_spread(#[case] guests: usize, #[case] expected: u64) {
    let nodes =
        format!("[{{labels: {{rack: a}}}}, {{labels: {{rack: b}}, {TAINTED}}}, {{labels: {{rack: b}}, {TAINTED}}}]");
    let guests = (1..=guests).map(|node| pod_on(&format!("n{node}"), "app: web", ""));
    let case = guests.fold(case("", &spread_over("rack", ""), &nodes), |case, guest| case.with(&guest));
    assert_eq!(pending(&case), expected);
}

#[rstest]
fn skips_a_gang(#[values("schedulingGroup: {podGroupName: a}", "workloadRef: {name: a}")] gang: &str) {
    assert_eq!(case("", &format!("{APART}, spec: {{{gang}}}"), "[{}]").codes(), [""; 0]);
}

#[rstest]
#[case::no_node_admits_it("nodeSelector: {pool: gone}", false, 1)]
#[case::it_is_suspended("nodeSelector: {pool: gone}", true, 0)]
#[case::its_pods_may_take_turns("containers: [{ports: [{hostPort: 80}]}]", false, 0)]
fn a_job_needs_room_for_one_pod(#[case] spec: &str, #[case] suspend: bool, #[case] expected: u64) {
    let job = format!("{{kind: Job, workload: {{parallelism: 3, suspend: {suspend}}}, spec: {{{spec}}}}}");
    assert_eq!(pending(&Case::new("capacity: Warn", &job).on("[{}]")), expected);
}

#[rstest]
#[case::the_policys("nodes: {require: {pool: genral}}", "", r#"1 by node selection "pool=genral" from nodes.require"#)]
#[case::the_authors("", "spec: {nodeSelector: {pool: genral}}", r#"1 by node selection "pool=genral""#)]
fn names_the_selected_value_and_who_added_it(#[case] settings: &str, #[case] workload: &str, #[case] end: &str) {
    let message = case(settings, workload, "[{labels: {pool: general}}]").decide().findings[0].to_string();
    assert!(message.ends_with(end), "{message}");
}

#[test]
fn an_override_matches_the_resources_of_the_whole_pod() {
    let settings = "overrides: [{name: huge, match: {resources: hugepages-2Mi}, tolerations: {add: huge}}]";
    let case = Case::new(settings, "spec: {resources: {limits: {hugepages-2Mi: 4Mi}}}");
    assert_eq!(case.decide().overrides, ["huge"]);
}

#[test]
fn volumes_in_one_zone_hold_their_replicas_there() {
    let workload = format!("{APART}, workload: {{volumeClaimTemplates: [{{metadata: {{name: data}}}}]}}");
    let mut case = case("", &workload, "[{labels: {rack: a}}, {labels: {rack: b}}, {labels: {rack: b}}]");
    for ordinal in 0..2 {
        let in_a = "{required: {nodeSelectorTerms: [{matchExpressions: [{key: rack, operator: In, values: [a]}]}]}}";
        case = case
            .with(&format!("{{kind: PersistentVolumeClaim, metadata: {{name: data-web-{ordinal}}}, spec: {{volumeName: v{ordinal}}}}}"))
            .with(&format!("{{kind: PersistentVolume, metadata: {{name: v{ordinal}}}, spec: {{nodeAffinity: {in_a}}}}}"));
    }
    assert_eq!(pending(&case), 1);
}

#[rstest]
#[case::from_zero("labels: {pool: gpu}", 0)]
#[case::up_to_its_limit("labels: {pool: gpu}, maxNodes: 2", 1)]
#[case::another_pool("labels: {pool: cpu}", 3)]
#[case::a_taint_that_is_not_tolerated("labels: {pool: gpu}, taints: sku:NoSchedule", 3)]
#[case::too_small("labels: {pool: gpu}, allocatable: {cpu: 1}", 3)]
fn counts_the_nodes_that_a_pool_may_add(#[case] pool: &str, #[case] expected: u64) {
    let spec =
        "spec: {nodeSelector: {pool: gpu, kubernetes.io/os: linux}, containers: [{resources: {requests: {cpu: 2}}}]}";
    let settings = format!("autoscaler: {{pools: [{{name: gpu, {pool}}}]}}");
    assert_eq!(pending(&case(&settings, &format!("{APART}, {spec}"), "[{}]")), expected);
}

#[rstest]
#[case::its_only_zone("a", 3)]
#[case::another_zone("[a, b]", 0)]
fn other_pods_repel_it_from_a_pools_zone(#[case] zones: &str, #[case] expected: u64) {
    let term = format!("{{topologyKey: topology.kubernetes.io/zone, {OWN}}}");
    let repels = format!("affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}}");
    let settings = format!("autoscaler: {{pools: [{{name: more, labels: {{topology.kubernetes.io/zone: {zones}}}}}]}}");
    assert_eq!(pending(&case(&settings, "", "[{zone: a}]").with(&pod_on("n0", "app: db", &repels))), expected);
}

#[rstest]
#[case::its_label("team: ml", "", 0)]
#[case::a_well_known_label("karpenter.k8s.aws/instance-family: g5", "", 0)]
#[case::a_custom_label("tier: gold", "", 3)]
#[case::against_a_requirement(
    "kubernetes.io/arch: arm64",
    "requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]",
    3
)]
#[case::a_custom_label_that_may_have_any_value("tier: gold", "requirements: [{key: tier, operator: Exists}]", 0)]
#[case::an_operator_of_its_own("size: '8'", "requirements: [{key: size, operator: Gte, values: ['8']}]", 0)]
#[case::another_pools_name("karpenter.sh/nodepool: web", "", 3)]
#[case::one_nodes_name("kubernetes.io/hostname: gone", "", 3)]
#[case::a_soft_taint("team: ml", "taints: [{key: sku, effect: PreferNoSchedule}]", 0)]
#[case::a_taint("team: ml", TAINTED, 3)]
#[case::a_startup_taint("team: ml", "startupTaints: [{key: sku, effect: NoSchedule}]", 0)]
fn follows_karpenter(#[case] selector: &str, #[case] node_spec: &str, #[case] expected: u64) {
    let pool = format!(
        "{{kind: NodePool, metadata: {{name: ml}}, spec: {{template: {{metadata: {{labels: {{team: ml}}}}, spec: {{{node_spec}}}}}}}}}"
    );
    let case = case("autoscaler: {karpenter: true}", &format!("spec: {{nodeSelector: {{{selector}}}}}"), "[{}]");
    assert_eq!(pending(&case.with(&pool)), expected);
}

#[rstest]
#[case::static_and_full("", "replicas: 1", "True", 2)]
#[case::static_and_still_growing("", "replicas: 2", "True", 1)]
#[case::being_deleted("deletionTimestamp: '2026-01-01T00:00:00Z'", "", "True", 2)]
#[case::not_ready("", "", "False", 2)]
#[case::not_yet_looked_at("", "", "Unknown", 0)]
fn knows_when_a_node_pool_does_not_grow(
    #[case] metadata: &str,
    #[case] spec: &str,
    #[case] ready: &str,
    #[case] expected: u64,
) {
    let status = format!("{{conditions: [{{type: Ready, status: '{ready}'}}]}}");
    let pool = format!("{{kind: NodePool, metadata: {{name: ml, {metadata}}}, spec: {{{spec}}}, status: {status}}}");
    let case = case("autoscaler: {karpenter: true}", APART, "[{labels: {karpenter.sh/nodepool: ml}}]");
    assert_eq!(pending(&case.with(&pool)), expected);
}

#[test]
fn offers_the_policy_that_ignores_an_empty_domain() {
    let case = case("", &spread_over("kubernetes.io/hostname", ""), &format!("[{{}}, {{{TAINTED}}}]"));
    let mend = shortage(&case).unwrap().0.mend;
    assert_eq!(mend, Some(Mend::HonorTaints { topology_key: "kubernetes.io/hostname".into() }));
}

#[test]
fn offers_a_node_in_the_domain_that_needs_one() {
    let workload = format!("replicas: 5, {APART}, {}", spread_over("rack", ""));
    let case =
        case("", &workload, "[{labels: {rack: a}}, {labels: {rack: b}}, {labels: {rack: b}}, {labels: {rack: b}}]");
    let Some(Mend::AddNodes { nodes, .. }) = shortage(&case).unwrap().0.mend else { panic!("no nodes are offered") };
    assert_eq!(nodes.iter().map(|node| node.domain.as_deref()).collect::<Vec<_>>(), [Some("a")]);
}

#[rstest]
#[case::light_without_zones("Light", "[{}]", &["light-needs-zones"])]
#[case::light_with_zones("Light", "[{zone: a}]", &[])]
#[case::under_karpenter("true", "[{zone: a, labels: {karpenter.sh/nodepool: a}}]", &["light-suits"])]
#[case::under_karpenter_without_zones("true", "[{labels: {karpenter.sh/nodepool: a}}]", &[])]
fn says_when_the_nodes_call_for_the_other_form(#[case] mode: &str, #[case] nodes: &str, #[case] codes: &[&str]) {
    assert_eq!(case(&format!("highAvailability: {mode}"), "", nodes).codes(), codes);
}
