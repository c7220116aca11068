//! `pod-placement check` and `pod-placement schema`.

use std::path::PathBuf;

use rstest::rstest;
use serde_json::{Value, json};

use crate::{Run, WEB, run, yaml};

const DOUBTFUL: &str = "overrides: [{name: a, match: {ownerKinds: [deployments]}, highAvailability: true}]";

#[rstest]
#[case::valid("", "highAvailability: true\n", 0, "standard input:1: valid\n")]
#[case::invalid(
    "",
    "# mine\nspread: [{topologyKey: zone, maxSkew: 0}]\n",
    2,
    "standard input:2: invalid settings: spread[0].maxSkew"
)]
#[case::repeated_key("", "capacity: Warn\ncapacity: Deny\n", 2, "standard input:2: ")]
#[case::a_manifest("", WEB, 2, "neither settings")]
#[case::doubtful("", DOUBTFUL, 0, "standard input:1: warning: overrides[0].match.ownerKinds: ")]
#[case::doubtful_and_strict("--fail-on warning", DOUBTFUL, 1, "write Deployment")]
fn checks_settings(#[case] flags: &str, #[case] input: &str, #[case] expected_code: i32, #[case] expected: &str) {
    let Run { code, output, errors } = run(&format!("check {flags} -"), input);
    assert!(output.contains(expected) || errors.contains(expected), "{output}{errors}");
    assert_eq!(code, expected_code);
}

#[rstest]
fn has_no_doubt_of(#[files("../examples/*.yaml")] file: PathBuf) {
    let Run { code, output, errors } = run("check --fail-on warning -", std::fs::read(file).unwrap());
    assert_eq!(code, 0, "{output}{errors}");
}

fn fits_the_schema(settings: &Value) -> bool {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:settings", run("schema", "").json()).unwrap();
    let index = compiler.compile("urn:settings", &mut schemas).unwrap();
    schemas.validate(settings, index).is_ok()
}

#[rstest]
fn the_schema_accepts(
    #[files("../examples/*.yaml")]
    #[files("../fuzz/seeds/validate_settings/*")]
    file: PathBuf,
) {
    assert!(fits_the_schema(&yaml(&std::fs::read_to_string(file).unwrap())));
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
