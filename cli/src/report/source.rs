//! Where `report` and `explain` get their objects and settings.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use pod_placement_core::Settings;
use pod_placement_core::kubernetes::names::ZONE;
use serde_json::json;

use crate::input::Input;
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
    pub fn load(&self, files: &[PathBuf], purpose: Purpose) -> Result<Material<'_>> {
        let loaded = self.settings.as_deref().map(settings::read).transpose()?;
        let namespace = self.namespace.as_deref();
        let (input, gaps, has_all_claims) = if files.is_empty() {
            let Contents { input, gaps } = live::read(&self.connection, namespace, purpose)?;
            let has_all_claims = gaps.iter().all(|gap| gap.resource != "persistentvolumeclaims");
            (input, gaps, has_all_claims)
        } else {
            let _progress = live::spinner().with_message("Reading the input");
            let mut input = Input::read(files, namespace.unwrap_or("default"))?;
            assume_namespaces(&mut input);
            let has_claims = input.manifests.iter().any(|each| each.id.kind == "PersistentVolumeClaim");
            (input, Vec::new(), has_claims)
        };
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

/// A Namespace that the files leave out is taken to have no labels or annotations.
fn assume_namespaces(input: &mut Input) {
    let ids = || input.manifests.iter().map(|each| &each.id);
    let given: BTreeSet<_> = ids().filter(|id| id.kind == "Namespace").map(|id| &id.name).collect();
    let missing: BTreeSet<_> = ids().map(|id| &id.namespace).filter(|name| !given.contains(name)).collect();
    let items = Vec::from_iter(missing.into_iter().map(|name| json!({"metadata": {"name": name}})));
    input.add_json("the input", json!({"apiVersion": "v1", "kind": "NamespaceList", "items": items}).to_string());
}
