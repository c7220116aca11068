//! What a RuntimeClass adds to the Pods that name it, before any webhook sees them.

use k8s_openapi::api::core::v1 as api;
use serde::Deserialize;

use super::Labels;

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub struct RuntimeClass<'a> {
    pub scheduling: Option<Scheduling<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub struct Scheduling<'a> {
    pub node_selector: Labels<'a>,
    pub tolerations: Option<Vec<api::Toleration>>,
}
