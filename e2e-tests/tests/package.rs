//! The files that describe, deploy and document the policy agree with each other and with the module.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use pod_placement_cli::settings;
use pod_placement_e2e::{Module, in_repository, merged, samples, yaml_file};
use pod_placement_harness::Policy;
use pod_placement_harness::request::{self, text};
use pod_placement_model::meaning::items;
use rstest::rstest;
use serde_json::{Value, json};
use wasmtime_provider::wasmtime;

fn read(path: &str) -> Result<String> {
    Ok(std::fs::read_to_string(in_repository(path))?)
}

fn as_set(list: &Value) -> BTreeSet<String> {
    items(list).iter().map(Value::to_string).collect()
}

/// Each operation on each resource.
fn covered(rules: &Value) -> BTreeSet<String> {
    let pairs = |rule: &Value| -> Vec<String> {
        let on = |resource| {
            items(&rule["operations"])
                .iter()
                .map(move |operation| format!("{} {resource} {operation}", rule["apiGroups"]))
        };
        items(&rule["resources"]).iter().flat_map(on).collect()
    };
    items(rules).iter().flat_map(pairs).collect()
}

#[test]
fn the_module_speaks_wapc_and_needs_nothing_else() -> Result<()> {
    assert_eq!(Module::built().call("protocol_version", &[], None)?, br#""v1""#);
    let module = wasmtime::Module::from_file(&wasmtime::Engine::default(), in_repository("policy.wasm")).unwrap();
    assert_eq!(BTreeSet::from_iter(module.imports().map(|import| import.module())), ["wapc"].into());
    Ok(())
}

#[test]
fn every_file_names_the_same_version_and_repository() -> Result<()> {
    let version = env!("CARGO_PKG_VERSION");
    let (annotations, hub) = (&yaml_file("metadata.yml")?["annotations"], yaml_file("artifacthub-pkg.yml")?);
    let repository = text(&annotations["io.kubewarden.policy.ociUrl"]);
    assert_eq!(annotations["io.kubewarden.policy.version"], version);
    assert_eq!(
        (text(&hub["version"]), &hub["description"]),
        (version, &annotations["io.kubewarden.policy.description"])
    );
    assert_eq!(hub["containersImages"][0]["image"], format!("{repository}:v{version}"));
    assert_eq!(hub.get("provider"), None);
    for name in ["policy", "validating", "keep-spread", "scale", "audit"] {
        assert_eq!(
            yaml_file(&format!("deploy/{name}.yaml"))?["spec"]["module"],
            format!("registry://{repository}:v{version}")
        );
    }
    assert!(read("Makefile")?.contains(&format!("OCI_REPOSITORY ?= {repository}\n")));
    assert!(read("CHANGELOG.md")?.contains(&format!("## {version}")));
    Ok(())
}

#[test]
fn every_file_has_the_rules_and_resources_of_the_metadata() -> Result<()> {
    let (metadata, hub) = (yaml_file("metadata.yml")?, &yaml_file("artifacthub-pkg.yml")?["annotations"]);
    let embedded = |key: &str| serde_saphyr::from_str::<Value>(text(&hub[format!("kubewarden/{key}")]));
    assert_eq!(embedded("rules")?, metadata["rules"]);
    assert_eq!(as_set(&embedded("contextAwareResources")?), as_set(&metadata["contextAwareResources"]));
    assert_eq!(embedded("questions-ui")?, yaml_file("questions-ui.yml")?);

    let spec_of = |name: &str| yaml_file(&format!("deploy/{name}.yaml")).map(|mut policy| policy["spec"].take());
    let (policy, scale) = (spec_of("policy")?, spec_of("scale")?);
    assert_eq!(&covered(&policy["rules"]) | &covered(&scale["rules"]), covered(&metadata["rules"]));
    assert_eq!(spec_of("audit")?["rules"], policy["rules"]);
    assert_eq!(
        &as_set(&policy["contextAwareResources"]) | &as_set(&scale["contextAwareResources"]),
        as_set(&metadata["contextAwareResources"])
    );
    Ok(())
}

#[test]
fn the_install_text_gives_valid_settings() -> Result<()> {
    let hub = yaml_file("artifacthub-pkg.yml")?;
    let quoted = text(&hub["install"]).split("--settings-json '").nth(1).and_then(|rest| rest.split('\'').next());
    assert_eq!(Module::built().fault_in(&serde_json::from_str(quoted.unwrap_or("{}"))?)?, None);
    Ok(())
}

/// What Rancher saves if these are the only answers given. It deletes empty lists.
fn form_with(answers: &Value) -> Result<Value> {
    let mut settings = json!({});
    for question in items(&yaml_file("questions-ui.yml")?["questions"]) {
        let variable = text(&question["variable"]);
        if let Some(value) = answers.get(variable).or(question.get("default")).filter(|value| **value != json!([])) {
            *variable.split('.').fold(&mut settings, |value, key| &mut value[key]) = value.clone();
        }
    }
    Ok(settings)
}

#[rstest]
#[case::untouched(json!({}), json!({}))]
#[case::light(json!({"highAvailability": "Light"}), json!({"highAvailability": "Light"}))]
#[case::no_tolerations(json!({"tolerations.allow": ["[]"]}), json!({"tolerations": {"allow": []}}))]
#[case::no_node_keys(json!({"nodes.allowKeys": ["[]"]}), json!({"nodes": {"allowKeys": []}}))]
#[case::denied_taint(json!({"tolerations.deny": ["sku"]}), json!({"tolerations": {"deny": ["sku"]}}))]
fn the_form_means_what_it_says(#[case] answers: Value, #[case] meant: Value) -> Result<()> {
    let (settings, meant) = (form_with(&answers)?, merged(json!({"highAvailability": true}), meant));
    assert_eq!(Module::built().fault_in(&settings)?, None);
    // Set to true, it would rank even the pods that highAvailability leaves alone.
    assert_eq!(settings.get("keepSpread"), None);

    let bold = json!({"nodeSelector": {"pool": "pci"}, "tolerations": [{"operator": "Exists"}]});
    for spec in [json!({}), json!({"nodeName": "n0"}), bold] {
        let request = request::create(merged(samples::pod(0), json!({"spec": spec})), "shop", Some("dev"));
        let admit = |settings| Module::built().admit(&request, settings, &samples::cluster(0));
        assert_eq!(admit(&settings)?, admit(&meant)?);
    }
    Ok(())
}

#[rstest]
fn settings_files_are_valid(
    #[files("../examples/*.yaml")]
    #[files("../deploy/*.yaml")]
    #[exclude("rbac|kustomization")]
    file: PathBuf,
) -> Result<()> {
    assert_eq!(settings::read_all(&file)?.len(), 1);
    Ok(())
}
