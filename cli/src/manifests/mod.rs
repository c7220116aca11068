//! The policies and RBAC that some settings need.

mod access;
mod calls;
mod instance;
mod settings;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use pod_placement_core::Settings;
use serde_json::{Value, json};

use crate::Output;
use instance::{Instance, LEAST_SERVER_TIMEOUT};

const NAME: &str = "pod-placement";
/// On every object, so that `kubectl apply --prune` finds those that new settings no longer need.
const LABEL: &str = "app.kubernetes.io/name";

#[derive(clap::Args)]
#[command(after_help = "Exits with 0, or with 2 on bad input.")]
pub struct Arguments {
    /// Plain settings or a ClusterAdmissionPolicy; - reads standard input
    #[arg(short, long, value_name = "FILE")]
    settings: PathBuf,
    #[command(flatten)]
    target: Target,
}

/// Where the module comes from, and what runs it.
#[derive(clap::Args, Default)]
pub struct Target {
    /// The published module, as registry://HOST/PATH:TAG [default: this version, at the address in metadata.yml]
    #[arg(long, value_name = "URL", value_parser = NonEmptyStringValueParser::new())]
    module: Option<String>,
    /// The PolicyServer that is to run it [default: default]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    policy_server: Option<String>,
    /// That server's service account [default: kubewarden:policy-server]
    #[arg(long, value_name = "NAMESPACE:NAME", value_parser = access::Account::parse)]
    service_account: Option<access::Account>,
    /// That server's KUBEWARDEN_POLICY_TIMEOUT, if you have raised it to 7 or more. A slow read from the cluster can
    /// then never refuse a request that may pass in an outage
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(i64::from(LEAST_SERVER_TIMEOUT)..))]
    server_timeout: Option<u32>,
}

/// One Kubernetes object.
pub struct Manifest {
    /// What it is for, in a line.
    pub purpose: &'static str,
    pub object: Value,
}

pub fn run(arguments: &Arguments) -> Result<Output> {
    let loaded = crate::settings::read(&arguments.settings)?;
    let mut documents = Vec::new();
    for Manifest { purpose, object } in for_settings(&loaded.settings, &loaded.written, &arguments.target)? {
        documents.push(format!("# {purpose}\n{}", serde_saphyr::to_string(&object)?));
    }
    let module = arguments.target.module()?;
    if module.contains(".example/") {
        anstream::eprintln!("warning: no policy server can fetch the placeholder {module}; give --module");
    }
    Ok(Output { text: documents.join("---\n"), code: 0 })
}

/// The RBAC comes first, so that no policy starts without its rights.
pub fn for_settings(settings: &Settings, written: &Value, target: &Target) -> Result<Vec<Manifest>> {
    let (needs, module) = (settings.needs(), target.module()?);
    let instances = Instance::needed(needs);
    let reads = instances.iter().flat_map(|instance| instance.reads(needs));
    let mut manifests = access::rbac(reads, &target.service_account.clone().unwrap_or_default());
    for instance in instances {
        let mut spec = instance.spec(needs, &settings.exempt, written, target.server_timeout);
        json_patch::merge(&mut spec, &json!({"module": module, "policyServer": target.policy_server}));
        let object = json!({
            "apiVersion": "policies.kubewarden.io/v1", "kind": "ClusterAdmissionPolicy",
            "metadata": metadata(instance.suffix()), "spec": spec,
        });
        manifests.push(Manifest { purpose: instance.purpose(), object });
    }
    Ok(manifests)
}

fn metadata(suffix: &str) -> Value {
    json!({"name": format!("{NAME}{suffix}"), "labels": {LABEL: NAME}})
}

impl Target {
    fn module(&self) -> Result<String> {
        if let Some(url) = &self.module {
            ensure!(!url.contains(char::is_whitespace), "--module: {url:?} is not a URL, since it has a space");
            return Ok(url.clone());
        }
        let metadata: Value = serde_saphyr::from_str(include_str!("../../../metadata.yml"))?;
        let repository = metadata["annotations"]["io.kubewarden.policy.ociUrl"].as_str();
        Ok(format!("registry://{}:v{}", repository.context("metadata.yml has no ociUrl")?, env!("CARGO_PKG_VERSION")))
    }
}
