//! The `pod-placement` program, as a user runs it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use expect_test::expect_file;
use rstest::rstest;
use serde_json::{Value, json};

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    metadata:
      labels: {app: web}
    spec:
      containers: [{name: main}]
";

struct Run {
    code: i32,
    output: String,
    errors: String,
}

/// Runs in the root of the repository.
fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    let mut child = Command::new(env!("CARGO_BIN_EXE_pod-placement"))
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))
        .env_remove("CLICOLOR_FORCE")
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // It may rightly stop before it has read everything.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let done = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: done.status.code().unwrap(), output: text(done.stdout), errors: text(done.stderr) }
}

fn report(settings: &str, input: impl AsRef<[u8]>) -> Value {
    let Run { output, errors, .. } = run(&["preview", "--settings", settings, "--output", "json"], input);
    serde_json::from_str(&output).expect(&errors)
}

fn web() -> Value {
    serde_saphyr::from_str(WEB).unwrap()
}

fn with(mut object: Value, patch: Value) -> Value {
    json_patch::merge(&mut object, &patch);
    object
}

fn list(items: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
}

#[rstest]
#[case::text("text", "golden/demo.txt")]
#[case::json("json", "golden/demo.json")]
fn previews_a_folder(#[case] format: &str, #[case] golden: &str) {
    let Run { code, output, .. } =
        run(&["preview", "-s", "examples/demo.yaml", "-o", format, "examples/manifests"], "");
    expect_file![golden].assert_eq(&output);
    assert_eq!(code, 1);
}

#[test]
fn takes_settings_from_a_policy_and_exits_with_0() {
    let Run { code, output, .. } = run(&["preview", "--settings", "deploy/policy.yaml"], WEB);
    assert!(output.ends_with("1 workload: 0 refused, 0 with warnings, 1 changed\n"), "{output}");
    assert_eq!(code, 0);
}

#[rstest]
#[case::byte_order_mark(format!("\u{feff}{WEB}"))]
#[case::crlf(WEB.replace('\n', "\r\n"))]
#[case::utf16([0xfeff].into_iter().chain(WEB.encode_utf16()).flat_map(u16::to_le_bytes).collect::<Vec<_>>())]
#[case::helm(format!("---\n# Source: a.yaml\n---\n\n---\n# Source: b.yaml\n{WEB}...\n---\napiVersion: v1\nkind: Service\n---\n"))]
#[case::directive(format!("apiVersion: v1\nkind: Service\n# {}\n...\n%YAML 1.2\n---\n{WEB}", "-".repeat(999)))]
#[case::anchors(WEB.replace("{name: web}", "{name: web, labels: &own {app: web}}").replace("  labels: {app: web}", "  labels: {<<: *own}"))]
#[case::repeated_label(WEB.replace("{app: web}", "{app: old, app: web}"))]
#[case::json(format!("{:#}", web()).replace("  ", "\t"))]
#[case::list(list(&[web()]))]
#[case::typed_list(json!({"apiVersion": "apps/v1", "kind": "DeploymentList", "items": [with(web(), json!({"kind": null, "apiVersion": null}))]}).to_string())]
fn reads_files_as_people_save_them(#[case] input: impl AsRef<[u8]>) {
    let (clean, saved) = (report("examples/demo.yaml", WEB), report("examples/demo.yaml", input));
    assert_eq!(
        (&saved["summary"], &saved["workloads"][0]["patch"]),
        (&clean["summary"], &clean["workloads"][0]["patch"])
    );
}

#[rstest]
#[case::syntax(format!("{WEB}  replicas: [1\n"), "standard input:10: ")]
#[case::not_a_map(format!("{WEB}---\nRelease upgraded.\n"), "standard input:11: ")]
#[case::no_kind(format!("{WEB}---\nreplicaCount: 2\n"), "standard input:11: this is not a Kubernetes object")]
#[case::unquoted_label(WEB.replace("{app: web}", "{app: 1}"), "standard input:1: spec.template.metadata.labels.app: expected a string, not 1")]
#[case::no_template("apiVersion: apps/v1\nkind: Deployment\n", "standard input:1: spec.template.spec: expected a map")]
#[case::item_of_a_list(
    "kind: List\nitems:\n- {apiVersion: v1, kind: Service}\n- {apiVersion: v1, kind: Pod, spec: {tolerations: 7}}\n",
    "standard input:4: spec.tolerations"
)]
#[case::mistyped_kind(WEB.replace("Deployment", "deployment"), "standard input:1: Kubernetes has no kind")]
#[case::nothing("# nothing\n", "no Kubernetes objects")]
#[case::alias_bomb(
    (1..12).fold("a0: &a0 [x]\n".to_owned(), |text, n| format!("{text}a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))),
    "standard input:"
)]
fn names_the_file_and_line_of_bad_input(#[case] input: String, #[case] expected: &str) {
    let Run { code, errors, .. } = run(&["preview", "--settings", "examples/demo.yaml"], input);
    assert!(errors.contains(expected), "{errors}");
    assert_eq!(code, 2);
}

#[test]
fn previews_a_live_cluster_once_for_each_workload() {
    let stored = |kind: &str, name: &str, owner: Option<(&str, &str)>| {
        let owners = owner.map(|(kind, name)| json!([{"kind": kind, "name": name, "controller": true}]));
        let object =
            with(web(), json!({"kind": kind, "metadata": {"name": name, "uid": "1", "ownerReferences": owners}}));
        let as_pod = json!({"apiVersion": "v1", "spec": {"template": null, "nodeName": "n0", "containers": []}});
        if kind == "Pod" { with(object, as_pod) } else { object }
    };
    let input = list(&[
        stored("Deployment", "web", None),
        stored("ReplicaSet", "web-1", Some(("Deployment", "web"))),
        stored("Pod", "web-1-a", Some(("ReplicaSet", "web-1"))),
        stored("Pod", "db-0", Some(("Database", "db"))),
        stored("DaemonSet", "agent", None),
    ]);
    let report = report("examples/tenant-pools.yaml", input);
    let outcome = |each: &Value| json!([each["name"], each["refusal"].is_string(), each["podsRefused"]]);
    let outcomes: Value = report["workloads"].as_array().unwrap().iter().map(outcome).collect();
    // The running DaemonSet is not narrowed: its next change is refused, while its pods are not.
    assert_eq!(outcomes, json!([["web", false, false], ["db-0", false, false], ["agent", true, false]]));
    assert_eq!(report["assumedNamespaces"], json!(["default"]));
}

#[test]
fn matches_overrides_against_a_namespace_in_the_input() {
    let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default", "labels": {"team": "payments"}}});
    let report = report("examples/tenant-pools.yaml", list(&[web(), namespace]));
    assert_eq!(
        (&report["workloads"][0]["overrides"], &report["assumedNamespaces"]),
        (&json!(["payments"]), &json!([]))
    );
}

#[test]
fn escapes_names_for_the_terminal() {
    let input = with(web(), json!({"metadata": {"name": "a\u{1b}[2Jb\nc"}})).to_string();
    let Run { output, .. } = run(&["preview", "--settings", "examples/demo.yaml"], input);
    assert!(output.starts_with(r"Deployment default/a\u{1b}[2Jb\nc "), "{output}");
}

#[rstest]
#[case::valid("highAvailability: true\n", 0, "standard input:1: valid\n")]
#[case::invalid(
    "# mine\nspread: [{topologyKey: zone, maxSkew: 0}]\n",
    2,
    "standard input:2: invalid settings: spread[0].maxSkew"
)]
#[case::repeated_key("capacity: Warn\ncapacity: Deny\n", 2, "standard input:2: ")]
#[case::a_manifest(WEB, 2, "neither settings")]
fn checks_settings(#[case] input: &str, #[case] expected_code: i32, #[case] expected: &str) {
    let Run { code, output, errors } = run(&["check", "-"], input);
    assert!(output.contains(expected) || errors.contains(expected), "{output}{errors}");
    assert_eq!(code, expected_code);
}

fn fits_the_schema(settings: &Value) -> bool {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:settings", serde_json::from_str(&run(&["schema"], "").output).unwrap()).unwrap();
    let index = compiler.compile("urn:settings", &mut schemas).unwrap();
    schemas.validate(settings, index).is_ok()
}

#[rstest]
fn the_schema_accepts(
    #[files("../examples/*.yaml")]
    #[files("../fuzz/seeds/validate_settings/*")]
    file: PathBuf,
) {
    assert!(fits_the_schema(&serde_saphyr::from_str(&std::fs::read_to_string(file).unwrap()).unwrap()));
}

#[rstest]
#[case::loose_forms(json!({"onViolation": "warn", "spread": null, "nodes": {"require": {"gpu": true}}, "tolerations": {"add": "a"}}), true)]
#[case::unknown_field(json!({"highAvailabilty": true}), false)]
#[case::unknown_field_in_an_override(json!({"overrides": [{"name": "a", "exempt": {}}]}), false)]
#[case::unknown_choice(json!({"capacity": "Refuse"}), false)]
#[case::zero_skew(json!({"spread": [{"topologyKey": "zone", "maxSkew": 0}]}), false)]
fn the_schema_judges(#[case] settings: Value, #[case] fits: bool) {
    assert_eq!(fits_the_schema(&settings), fits);
}
