//! Where `report` and `explain` get their objects and settings.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use pod_placement_core::Settings;
use pod_placement_core::kubernetes::names::ZONE;
use pod_placement_core::message::Quoted;

use crate::input::{Input, Manifest};
use crate::live::{self, Connection, Contents, Gap, Purpose};
use crate::settings;

#[derive(clap::Args)]
pub struct Source {
    /// Also judge the pods by these settings: a plain file, or a ClusterAdmissionPolicy
    #[arg(short, long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Only this namespace [default: all]
    #[arg(short, long)]
    namespace: Option<String>,
    /// The node label that names the zone [default: the settings' zoneKey, or topology.kubernetes.io/zone]
    #[arg(long, value_name = "LABEL")]
    zone_key: Option<String>,
    #[command(flatten)]
    connection: Connection,
    /// Files or folders to read instead of a cluster; - reads standard input
    #[arg(value_name = "FILE", conflicts_with_all = ["kubeconfig", "context"])]
    pub files: Vec<PathBuf>,
}

pub struct Material<'a> {
    pub input: Input,
    pub gaps: Vec<Gap>,
    /// Whether a claim that is not in the input does not exist.
    pub has_all_claims: bool,
    pub settings: Option<Settings>,
    pub namespace: Option<&'a str>,
    pub zone_key: String,
    pub connection: &'a Connection,
}

impl Source {
    /// With no files, reads the cluster.
    pub fn load(&self, purpose: Purpose) -> Result<Material<'_>> {
        let loaded = self.settings.as_deref().map(settings::read).transpose()?;
        let namespace = self.namespace.as_deref();
        let (mut input, gaps, has_all_claims) = if self.files.is_empty() {
            let Contents { input, gaps } = live::read(&self.connection, namespace, purpose)?;
            let has_all_claims = gaps.iter().all(|gap| gap.resource != "persistentvolumeclaims");
            (input, gaps, has_all_claims)
        } else {
            let _progress = live::spinner().with_message("Reading the input");
            let input = Input::read(&self.files, namespace.unwrap_or("default"))?;
            let has_claims = input.manifests.iter().any(|each| each.id.kind == "PersistentVolumeClaim");
            (input, Vec::new(), has_claims)
        };
        if gaps.iter().all(|gap| gap.resource != "namespaces") {
            namespace.into_iter().try_for_each(|name| check_namespace(&input, name))?;
            input.assume_namespaces();
        }
        let from_settings = loaded.as_ref().and_then(|loaded| loaded.written["zoneKey"].as_str());
        Ok(Material {
            input,
            gaps,
            has_all_claims,
            zone_key: self.zone_key.as_deref().or(from_settings).unwrap_or(ZONE).to_owned(),
            settings: loaded.map(|loaded| loaded.settings),
            namespace,
            connection: &self.connection,
        })
    }
}

/// A mistyped name must not pass for a namespace with nothing at risk.
fn check_namespace(input: &Input, name: &str) -> Result<()> {
    let shows_it = |Manifest { id, is_workload, .. }: &Manifest| {
        if *is_workload { id.namespace == name } else { id.kind == "Namespace" && id.name == name }
    };
    ensure!(input.manifests.iter().any(shows_it), "there is no namespace {}", Quoted(name));
    Ok(())
}
