//! A Namespace's labels and annotations.

use serde::Deserialize;

use super::Labels;

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Namespace<'a> {
    pub metadata: NamespaceMetadata<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct NamespaceMetadata<'a> {
    pub labels: Labels<'a>,
    pub annotations: Labels<'a>,
}
