//! The files that describe, deploy and document the policy agree with each other and with the module.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use pod_placement_cli::settings;
use pod_placement_e2e::{Module, in_repository, merged, samples, yaml_documents, yaml_file};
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
    for name in ["policy", "validating", "audit"] {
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

    let policy = &yaml_file("deploy/policy.yaml")?["spec"];
    for field in ["rules", "mutating", "contextAwareResources"] {
        assert_eq!(policy[field], metadata[field], "{field}");
    }
    let all = covered(&metadata["rules"]);
    let those = |keep: fn(&String) -> bool| all.iter().filter(|pair| keep(pair)).cloned().collect::<BTreeSet<_>>();
    let rules_of = |path| yaml_file(path).map(|policy| covered(&policy["spec"]["rules"]));
    assert_eq!(rules_of("deploy/audit.yaml")?, those(|pair| !pair.contains("/scale")));
    assert_eq!(
        rules_of("deploy/validating.yaml")?,
        those(|pair| pair.contains("\"pods\"") || pair.contains("\"daemonsets\""))
    );

    let role = &yaml_documents("deploy/rbac.yaml")?[0];
    let readable: BTreeSet<_> = items(&role["rules"])
        .iter()
        .flat_map(|rule| items(&rule["resources"]))
        .map(|name| text(name).to_owned())
        .collect();
    let wanted = items(&metadata["contextAwareResources"]).iter().map(|each| text(&each["kind"]).to_lowercase() + "s");
    assert_eq!(readable, wanted.collect());
    Ok(())
}

#[test]
fn the_forms_untouched_defaults_are_valid_and_set_no_limit() -> Result<()> {
    let mut settings = json!({});
    for question in items(&yaml_file("questions-ui.yml")?["questions"]) {
        *text(&question["variable"]).split('.').fold(&mut settings, |value, key| &mut value[key]) =
            question["default"].clone();
    }
    assert_eq!(Module::built().fault_in(&settings)?, None);

    let bold =
        json!({"spec": {"nodeName": "n0", "nodeSelector": {"pool": "pci"}, "tolerations": [{"operator": "Exists"}]}});
    let request = request::create(merged(samples::pod(0), bold), "shop", Some("dev"));
    let admit = |settings| Module::built().admit(&request, settings, &samples::cluster(0));
    assert_eq!(admit(&settings)?, admit(&json!({"highAvailability": true}))?);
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

#[test]
fn every_yaml_block_in_the_docs_is_valid_settings() -> Result<()> {
    let mut checked = 0;
    for page in
        std::fs::read_dir(in_repository("docs"))?.map(|entry| entry.unwrap().path()).chain([in_repository("README.md")])
    {
        for block in std::fs::read_to_string(&page)?.split("```yaml\n").skip(1) {
            let yaml = block.split("```").next().unwrap_or_default();
            let settings = &serde_saphyr::from_str(yaml)?;
            assert_eq!(Module::built().fault_in(settings)?, None, "{}:\n{yaml}", page.display());
            checked += 1;
        }
    }
    assert!(checked >= 10, "{checked}");
    Ok(())
}
