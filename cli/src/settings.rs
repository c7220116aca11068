//! Reads settings from a plain file or from Kubewarden policy objects.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use pod_placement_core::Settings;
use serde_json::{Map, Value};

use crate::input::{self, Origin};

const POLICY_KINDS: [&str; 2] = ["ClusterAdmissionPolicy", "AdmissionPolicy"];

/// Settings that have passed the policy's checks.
pub struct Loaded {
    pub origin: Origin,
    pub written: Value,
    pub settings: Settings,
}

impl Loaded {
    pub fn new(origin: Origin, written: Value) -> Result<Self> {
        let settings = pod_placement::read_settings(&serde_json::to_vec(&written)?);
        Ok(Self {
            settings: settings.map_err(|fault| anyhow!("{origin}: invalid settings: {fault}"))?,
            origin,
            written,
        })
    }

    /// A variation on them. It is not checked again, so it may ask for nothing.
    pub fn changed(&self, change: impl FnOnce(&mut Value)) -> Result<Self> {
        let mut written = self.written.clone();
        change(&mut written);
        Ok(Self { origin: self.origin.clone(), settings: Settings::parse(&written.to_string())?, written })
    }
}

/// Every set of settings in the file.
pub fn read_all(path: &Path) -> Result<Vec<Loaded>> {
    written_in(path)?.into_iter().map(|(origin, written)| Loaded::new(origin, written)).collect()
}

/// The file's one set of settings.
pub fn read(path: &Path) -> Result<Loaded> {
    let (origin, written) = read_unchecked(path)?;
    Loaded::new(origin, written)
}

/// The same, valid or not.
pub fn read_unchecked(path: &Path) -> Result<(Origin, Value)> {
    let mut found = written_in(path)?;
    if let Some((second, _)) = found.get(1) {
        bail!("{second}: a second set of settings; this command takes one at a time");
    }
    Ok(found.remove(0))
}

fn written_in(path: &Path) -> Result<Vec<(Origin, Value)>> {
    let mut found = Vec::new();
    for document in input::documents(path)? {
        let value = document.value();
        match value["kind"].as_str() {
            None => found.push((document.origin, value)),
            Some(kind) if POLICY_KINDS.contains(&kind) => {
                found.push((document.origin, value["spec"]["settings"].clone()))
            }
            Some(_) => {}
        }
    }
    ensure!(
        !found.is_empty(),
        "{}: it holds neither settings, such as highAvailability: true, nor a ClusterAdmissionPolicy",
        input::name(path)
    );
    Ok(found)
}

/// The top level, and then each override.
pub fn layers(written: &Value) -> impl Iterator<Item = &Value> {
    [written].into_iter().chain(written["overrides"].as_array().into_iter().flatten())
}

pub fn layers_mut(written: &mut Value, change: impl Fn(&mut Map<String, Value>)) {
    written.as_object_mut().into_iter().for_each(&change);
    let overrides = written.get_mut("overrides").and_then(Value::as_array_mut).into_iter().flatten();
    overrides.filter_map(Value::as_object_mut).for_each(change);
}

/// The items of a list. One item may stand for the list, and `"[]"` for an empty one.
pub fn items(written: &Value) -> impl Iterator<Item = &Value> {
    let items = written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice);
    items.iter().filter(|item| !item.is_null() && *item != "[]")
}

pub fn strings(written: &Value) -> Vec<&str> {
    items(written).filter_map(Value::as_str).collect()
}
