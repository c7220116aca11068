//! `pod-placement test`. The cases in `e2e-tests/cases` show that each field of a case works.

use expect_test::expect_file;
use rstest::rstest;

use crate::{Run, run};

#[test]
fn passes_the_example() {
    let Run { code, output, errors } = run("test examples/tests/demo.yaml", "");
    assert_eq!((code, &*output), (0, "3 cases: 3 passed, 0 failed\n"), "{errors}");
}

#[test]
fn shows_how_each_expectation_failed() {
    let cases = "
defaults:
  settings: {nodes: {require: {pool: genral}}, overrides: [{name: cheap, tolerations: {add: spot}}]}
  nodes: [{name: a, labels: {pool: general}}]
cases:
  - {name: passes, expect: changed}
  - {name: the outcome, object: {spec: {nodeSelector: {pool: general}}}, expect: changed}
  - {name: the words, object: {spec: {nodeSelector: {pool: general}}}, expect: {outcome: refused, says: nodes.deny}}
  - {name: the settings, settings: {capacity: Maybe}, expect: unchanged}
  - {name: the rules, expect: {outcome: changed, overrides: [], adds: [nodes with pool=general, toleration spot], runsOn: a}}
  - {name: the result, expect: {outcome: changed, result: {spec: {tolerations: [{key: sku}]}}}}
";
    let Run { code, output, .. } = run("test -", cases);
    expect_file!["../golden/failed-cases.txt"].assert_eq(&output);
    assert_eq!(code, 1);
}

#[rstest]
#[case::nothing_expected("", "expect: is missing")]
#[case::unknown_field("expected: changed", "unknown field \"expected\"")]
#[case::unknown_outcome("expect: denied", "expect: unknown variant `denied`")]
#[case::unknown_expectation("expect: {outcome: changed, add: a}", "expect: unknown field `add`")]
#[case::unknown_field_of_an_object(
    "object: {nodeSelector: {}}, expect: changed",
    "object: unknown field \"nodeSelector\""
)]
#[case::a_workload_for_its_pods("object: {kind: Deployment}, expect: changed", "add replica: 0")]
#[case::two_requests("replica: 0, scaleTo: 2, expect: changed", "only one of")]
#[case::several_workloads("object: examples/manifests/shop.yaml, expect: changed", "holds 4 workloads")]
#[case::no_such_file("cluster: [nowhere.yaml], expect: changed", "cluster: nowhere.yaml: No such file")]
#[case::misshapen_manifest(
    "object: {apiVersion: v1, kind: Pod, spec: 7}, replica: 0, expect: changed",
    "spec: expected a map"
)]
fn names_the_case_that_it_cannot_run(#[case] fields: &str, #[case] expected: &str) {
    let Run { code, errors, .. } =
        run("test -", format!("cases: [{{name: odd, settings: examples/demo.yaml, {fields}}}]"));
    assert!(code == 2 && errors.contains("\"odd\": ") && errors.contains(expected), "{errors}");
}

#[rstest]
fn does_not_pass_a_file_with_no_cases(#[values("", "cases: []", "highAvailability: true")] input: &str) {
    assert_eq!(run("test -", input).code, 2);
}
