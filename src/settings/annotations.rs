//! The Namespace annotations of the PodNodeSelector and PodTolerationRestriction admission plugins.

use serde::Deserialize;

use super::Setting;
use super::check::{self, MOST_ITEMS};
use super::tolerations::FullForm;
use crate::json::{Fault, Json, Shape, Within, at_most};
use crate::kubernetes::{Labels, Toleration, syntax};
use crate::message::Quoted;

const NODE_SELECTOR: &str = "scheduler.alpha.kubernetes.io/node-selector";
const DEFAULTS: &str = "scheduler.alpha.kubernetes.io/defaultTolerations";
const WHITELIST: &str = "scheduler.alpha.kubernetes.io/tolerationsWhitelist";

#[derive(Default)]
pub struct NamespaceRules {
    pub(super) node_selector: Vec<(String, String)>,
    pub(super) default_tolerations: Vec<Toleration>,
    /// Empty limits nothing, as in the plugin.
    pub(super) whitelist: Vec<Toleration>,
}

impl NamespaceRules {
    pub(super) const NODE_SELECTOR: Setting<'static> = Setting::Annotation(NODE_SELECTOR);
    pub(super) const DEFAULTS: Setting<'static> = Setting::Annotation(DEFAULTS);
    pub(super) const WHITELIST: Setting<'static> = Setting::Annotation(WHITELIST);

    pub fn read(annotations: &Labels<'_>) -> Result<Self, Fault> {
        let text = |key| annotations.get(key).unwrap_or_default().trim();
        let rules = Self {
            node_selector: node_selector(text(NODE_SELECTOR)).within(NODE_SELECTOR)?,
            default_tolerations: tolerations(text(DEFAULTS)).within(DEFAULTS)?,
            whitelist: tolerations(text(WHITELIST)).within(WHITELIST)?,
        };
        check::each(&rules.default_tolerations, check::toleration).within(DEFAULTS)?;
        Ok(rules)
    }
}

/// `key=value` pairs, separated by commas. The last value of a key wins.
fn node_selector(text: &str) -> Result<Vec<(String, String)>, Fault> {
    if text.is_empty() {
        return Ok(Vec::new());
    }
    at_most(text.split(',').count(), check::MOST_RULES)?;
    let mut pairs: Vec<(String, String)> = Vec::new();
    for pair in text.split(',') {
        let not_a_pair = || Fault::new(format_args!("{} is not key=value", Quoted(pair)));
        let (key, value) =
            pair.split_once('=').map(|(key, value)| (key.trim(), value.trim())).ok_or_else(not_a_pair)?;
        syntax::check_label_key(key)?;
        syntax::check_label_value(value)?;
        pairs.retain(|(earlier, _)| earlier != key);
        pairs.push((key.to_owned(), value.to_owned()));
    }
    Ok(pairs)
}

fn tolerations(text: &str) -> Result<Vec<Toleration>, Fault> {
    if text.is_empty() {
        return Ok(Vec::new());
    }
    let given = Option::<Vec<FullForm>>::deserialize(Json::read(text, Shape::Everything)?)?.unwrap_or_default();
    at_most(given.len(), MOST_ITEMS)?;
    Ok(given.into_iter().map(Toleration::from).collect())
}
