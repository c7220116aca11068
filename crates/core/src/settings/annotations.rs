//! The Namespace annotations of the PodNodeSelector and PodTolerationRestriction admission plugins.

use std::collections::BTreeMap;

use super::loose::List;
use super::source::Source;
use super::tolerations::{FullForm, MOST_TOLERATIONS, check_toleration};
use crate::fault::at_most;
use crate::kubernetes::{Labels, Toleration, syntax};
use crate::message::Quoted;
use crate::{Fault, Within, json};

const MOST_KEYS: usize = 100;
const NODE_SELECTOR: &str = "scheduler.alpha.kubernetes.io/node-selector";
const DEFAULTS: &str = "scheduler.alpha.kubernetes.io/defaultTolerations";
const WHITELIST: &str = "scheduler.alpha.kubernetes.io/tolerationsWhitelist";

#[derive(Default)]
pub struct NamespaceRules {
    pub(super) node_selector: BTreeMap<String, String>,
    pub(super) default_tolerations: Vec<Toleration>,
    /// Empty limits nothing, as in the plugin.
    pub(super) whitelist: Vec<Toleration>,
}

impl NamespaceRules {
    pub(super) const NODE_SELECTOR: Source<'static> = Source::NamespaceAnnotation(NODE_SELECTOR);
    pub(super) const DEFAULTS: Source<'static> = Source::NamespaceAnnotation(DEFAULTS);
    pub(super) const WHITELIST: Source<'static> = Source::NamespaceAnnotation(WHITELIST);

    pub fn read(annotations: &Labels<'_>) -> Result<Self, Fault> {
        let text = |key| annotations.get(key).unwrap_or_default().trim();
        let rules = Self {
            node_selector: node_selector(text(NODE_SELECTOR)).within(NODE_SELECTOR)?,
            default_tolerations: tolerations(text(DEFAULTS)).within(DEFAULTS)?,
            whitelist: tolerations(text(WHITELIST)).within(WHITELIST)?,
        };
        for (index, toleration) in rules.default_tolerations.iter().enumerate() {
            check_toleration(toleration).within(format_args!("{DEFAULTS}[{index}]"))?;
        }
        Ok(rules)
    }
}

/// `key=value` pairs, separated by commas. The last value of a key wins.
fn node_selector(text: &str) -> Result<BTreeMap<String, String>, Fault> {
    if text.is_empty() {
        return Ok(BTreeMap::new());
    }
    at_most(text.split(',').count(), MOST_KEYS)?;
    let mut pairs = BTreeMap::new();
    for pair in text.split(',') {
        let not_a_pair = || Fault::new(format_args!("{} is not key=value", Quoted(pair)));
        let (key, value) =
            pair.split_once('=').map(|(key, value)| (key.trim(), value.trim())).ok_or_else(not_a_pair)?;
        syntax::check_label_key(key)?;
        syntax::check_label_value(value)?;
        pairs.insert(key.to_owned(), value.to_owned());
    }
    Ok(pairs)
}

fn tolerations(text: &str) -> Result<Vec<Toleration>, Fault> {
    if text.is_empty() {
        return Ok(Vec::new());
    }
    let given = json::parse::<Option<List<FullForm>>>(text)?.map(|list| list.0).unwrap_or_default();
    at_most(given.len(), MOST_TOLERATIONS)?;
    Ok(given.into_iter().map(Toleration::from).collect())
}
