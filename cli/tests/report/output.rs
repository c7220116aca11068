//! The three formats, and bad input.

use expect_test::expect_file;
use rstest::rstest;

use crate::cluster::{Cluster, nodes, three_zones};
use crate::{EXAMPLE, Run};

#[rstest]
#[case::report(&["report"], "report.txt")]
#[case::report_as_json(&["report", "-n", "data", "-o", "json"], "report.json")]
#[case::rules(&["explain", "deploy/checkout", "-s", "examples/demo.yaml"], "explain-rules.txt")]
#[case::pending(&["explain", "deploy/indexer"], "explain-pending.txt")]
#[case::pending_as_json(&["explain", "deploy/indexer", "-o", "json"], "explain.json")]
fn shows_the_example(#[case] arguments: &[&str], #[case] golden: &str) {
    let run = Run::of(&[arguments, &[EXAMPLE]].concat());
    assert_eq!(run.errors, "");
    expect_file![format!("../golden/{golden}")].assert_eq(&run.output);
}

#[test]
fn the_page_keeps_names_as_text_and_loads_nothing() {
    let name = "<img src=x>";
    let cluster = three_zones().patch("a", &format!("metadata: {{labels: {{ZONE: '{name}'}}}}"));
    let page = cluster.workload("Deployment", name, "a1 a2", "{}").run(&["report", "-o", "html"]).output;
    assert!(page.contains("&lt;img src=x&gt;") && page.contains("cell fatal"), "{page}");
    assert!(["<img", "<script", "<link", "url(", "@import"].iter().all(|fetcher| !page.contains(fetcher)), "{page}");
}

#[rstest]
#[case::shell_syntax("a; b $(c)", "kubectl rollout restart 'deployment/a; b $(c)' -n default")]
#[case::terminal_codes("a\u{1b}[2J\nb", "Deployment default/a\\u{1b}[2J\\nb")]
fn names_stay_text_in_a_terminal(#[case] name: &str, #[case] words: &str) {
    let cluster = three_zones().workload("Deployment", name, "a1 a2", "{}");
    let output = cluster.run(&["report"]).output;
    assert!(output.contains(words) && !output.contains("\nb"), "{output}");
}

#[rstest]
#[case::no_nodes(nodes("").web("a1", "{}"), "the input has no Nodes")]
#[case::no_pods(three_zones().web("", "{}"), "the input has no Pods")]
#[case::bad_settings(three_zones().settings("highAvailabilty: true"), "invalid settings")]
#[case::bad_node(three_zones().patch("a1", "spec: {taints: 1}"), "cannot read the Nodes: \"a1\"")]
fn stops_at_bad_input(#[case] cluster: Cluster, #[case] words: &str) {
    let run = cluster.run(&["report"]);
    assert!(run.errors.contains(words) && run.code == 2, "{}", run.errors);
}

#[test]
fn reports_the_rest_beside_a_pod_that_cannot_be_read() {
    let run = three_zones().web("a1 a2 b1", "{}").patch("web-2", "spec: {tolerations: 1}").run(&["report"]);
    assert!(run.output.contains("spec.tolerations") && run.output.contains("one-zone"), "{}", run.output);
    assert_eq!(run.code, 2);
}

#[rstest]
#[case::kubeconfig(&["report", "--kubeconfig", "missing.yaml"], "missing.yaml")]
#[case::namespace(&["report", "-n", "shpo", EXAMPLE], "there is no namespace \"shpo\"")]
fn names_what_is_not_there(#[case] arguments: &[&str], #[case] words: &str) {
    let run = Run::of(arguments);
    assert!(run.errors.contains(words) && run.code == 2, "{}", run.errors);
}
