//! What `preview` reads, skips and reports.

use rstest::rstest;
use serde_json::json;

use crate::{WEB, each, folder_of, list, run, run_in, web_with, yaml};

const PREVIEW: &str = "preview --settings examples/demo.yaml --output json";

fn after(document: &str) -> String {
    format!("{document}\n---\n{WEB}")
}

fn nested(levels: usize) -> String {
    (1..levels).fold("spec:".to_owned(), |text, level| format!("{text}\n{}properties:", " ".repeat(level)))
}

#[rstest]
#[case::byte_order_mark(format!("\u{feff}{WEB}"))]
#[case::crlf(WEB.replace('\n', "\r\n"))]
#[case::utf16([0xfeff].into_iter().chain(WEB.encode_utf16()).flat_map(u16::to_le_bytes).collect::<Vec<_>>())]
#[case::helm(format!("---\n# Source: a.yaml\n---\n\n---\n# Source: b.yaml\n{WEB}...\n---\napiVersion: v1\nkind: Service\n---\n"))]
#[case::helms_chatter(after(
    "Pulled: example.com/shop:1.0\nDigest: sha256:00ff\n---\nRelease \"shop\" has been upgraded."
))]
#[case::unrendered(after(&WEB.replace("{name: web}", "\n  name: {{ .Release.Name }}")))]
#[case::chatter_after(format!("{WEB}---\nHappy Helming!\n---\n\n---\n404\n---\n- {{op: add, value: {{apiVersion: v1, kind: Pod}}}}"))]
#[case::odd_keys_after(format!("{WEB}---\napiVersion: v1\nkind: ConfigMap\ndata: {{[1]: a}}\n---\n{{? {{a: b}}: c}}\n---\n{{items: 7}}"))]
#[case::directive(format!("apiVersion: v1\nkind: Service\n# {}\n...\n%YAML 1.2\n---\n{WEB}", "-".repeat(999)))]
#[case::anchors(WEB.replace("{name: web}", "{name: web, labels: &own {app: web}}").replace("  labels: {app: web}", "  labels: {<<: *own}"))]
#[case::repeated_label(WEB.replace("{app: web}", "{app: old, app: web}"))]
#[case::empty_label(WEB.replace("{app: web}", "{app: web, canary: }"))]
#[case::keys_that_are_not_text(after("apiVersion: v1\nkind: ConfigMap\ndata: {8080: a, true: b, 1.5: c, on: d}"))]
#[case::deep_definition(after(&format!("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n{}", nested(300))))]
#[case::broken_service(after("apiVersion: v1\nkind: Service\nspec: {ports: [80}"))]
#[case::odd_service(after("apiVersion: v1\nkind: Service\nmetadata: {name: 7, labels: [a]}"))]
#[case::json(format!("{:#}", yaml(WEB)).replace("  ", "\t"))]
#[case::json_stream(format!("{}{}\n{{}}", json!({"apiVersion": "v1", "kind": "Service"}), yaml(WEB)))]
#[case::list(list(&[yaml(WEB)]))]
#[case::list_in_a_list(list(&[yaml(&list(&[yaml(WEB)])), yaml(&list(&[]))]))]
#[case::helms_numbers(format!("{WEB}  replicas: 1e+00"))]
#[case::typed_list(json!({"apiVersion": "apps/v1", "kind": "DeploymentList", "items": [web_with("{kind: null, apiVersion: null}")]}).to_string())]
fn reads_files_as_people_save_them(#[case] input: impl AsRef<[u8]>) {
    let (clean, saved) = (run(PREVIEW, WEB), run(PREVIEW, input));
    assert_eq!((saved.code, &*saved.errors), (0, ""));
    assert_eq!(each(&saved.json()["workloads"], "patch"), each(&clean.json()["workloads"], "patch"));
}

#[rstest]
#[case::syntax(format!("{WEB}  replicas: [1"), "standard input:10: ")]
#[case::beside_braces_in_text(format!("{WEB}note: |\n  {{{{ .Secret }}}}\nstatus: [1"), "standard input:12: ")]
#[case::unquoted_label(WEB.replace("{app: web}", "{app: 1}"), "standard input:1: spec.template.metadata.labels.app: expected a string, not 1")]
#[case::no_template(
    "apiVersion: apps/v1\nkind: Deployment\nspec: {selector: {}}",
    "standard input:1: spec.template.spec: expected a map"
)]
#[case::item_of_a_list(
    "kind: List\nitems:\n- {apiVersion: v1, kind: Service}\n- {apiVersion: v1, kind: Pod, spec: {containers: [], tolerations: 7}}",
    "standard input:4: spec.tolerations"
)]
#[case::mistyped_kind(WEB.replace("Deployment", "deployment"), "standard input:1: Kubernetes has no kind")]
#[case::node(
    "{apiVersion: v1, kind: Node, metadata: {name: a, labels: {gpu: true}}}",
    "standard input:1: metadata.labels.gpu"
)]
#[case::alias_bomb(
    (1..12).fold(format!("{WEB}a0: &a0 [x]\n"), |text, n| format!("{text}a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))),
    "standard input:"
)]
fn names_a_manifest_that_cannot_be_read_and_shows_the_rest(#[case] bad: String, #[case] expected: &str) {
    let done = run(PREVIEW, after(&bad));
    assert!(done.errors.starts_with(&format!("error: {expected}")), "{}", done.errors);
    assert_eq!((done.code, each(&done.json()["workloads"], "name")), (2, json!(["web"])));
}

#[rstest]
#[case::nothing("-", "# nothing\n", "no Kubernetes objects")]
#[case::only_values("-", "replicaCount: 2\n", "no Kubernetes objects (standard input:1: not a Kubernetes object")]
#[case::no_such_file("nowhere.yaml", "", "nowhere.yaml: No such file")]
#[case::files_and_a_cluster("--cluster examples", "", "cannot be used with")]
#[case::a_context_for_files("--context live", WEB, "--cluster")]
#[case::a_context_beside_files("--context live examples", "", "cannot be used with")]
#[case::no_such_kubeconfig("--cluster --kubeconfig nowhere", "", "cannot tell which cluster to read")]
fn stops_where_there_is_nothing_to_show(#[case] path: &str, #[case] input: &str, #[case] expected: &str) {
    let done = run(&format!("{PREVIEW} {path}"), input);
    assert!(done.code == 2 && done.errors.contains(expected), "{}", done.errors);
}

#[test]
fn skips_and_counts_the_rest_of_a_repository() {
    let folder = folder_of(&[
        ("settings.yaml", "highAvailability: true"),
        ("shop/.github/broken.yaml", "apiVersion: v1\nkind: Pod\nspec: ["),
        ("shop/base/web.yaml", WEB),
        ("shop/chart/Chart.yaml", "{apiVersion: v2, name: shop}"),
        ("shop/chart/templates/web.yaml", &WEB.replace("{name: web}", "{name: \"{{ .Release.Name }}\"}")),
        ("shop/chart/values.yaml", "replicaCount: 2"),
        ("shop/dashboard.json", "[{\"title\": \"Orders\"}]"),
        ("shop/live/image.yaml", WEB),
        ("shop/live/kustomization.yaml", "{resources: [../base], patches: [{path: image.yaml}]}"),
        ("shop/notes.txt", "kind: Pod"),
    ]);
    let counted = run_in(&folder, "preview -s settings.yaml shop", "");
    assert!(
        counted.output.contains("skipped 6 documents") && counted.output.contains("\n1 workload: "),
        "{}",
        counted.output
    );
    assert_eq!(counted.code, 0);
    let named = run_in(&folder, "preview -s settings.yaml --show-skipped shop", "").output;
    assert!(named.contains("skipped: shop/live/image.yaml:1: a patch of a kustomization\n"), "{named}");
}

#[test]
fn names_the_resources_whose_pods_it_cannot_see() {
    let input = list(&[
        yaml("{apiVersion: kafka.strimzi.io/v1, kind: Kafka, metadata: {name: events}}"),
        yaml("{apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic, metadata: {name: orders}, spec: {replicas: 3}}"),
        yaml("{apiVersion: example.com/v1, kind: Cache, metadata: {name: sessions}, spec: {server: {replicas: 3}}}"),
        yaml("{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: shop}, spec: {dnsNames: [shop]}}"),
    ]);
    assert_eq!(each(&run(PREVIEW, &input).json()["unseen"], "name"), json!(["events", "sessions"]));
    let text = run("preview --settings examples/demo.yaml", input).output;
    assert!(text.contains("  Kafka default/events (standard input:1)\n") && text.ends_with("; 2 not seen\n"), "{text}");
}
