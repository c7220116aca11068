//! Checks on the base alone, or on one override as merged with it.

use crate::Fault;
use crate::kubernetes::{LabelValues, Requirement};
use crate::message::{Quoted, examples};
use crate::settings::effective::EffectiveSettings;
use crate::settings::layer::Layer;
use crate::settings::merge::resolve_key;
use crate::settings::nodes::NodeField;
use crate::settings::source::Sourced;

pub fn asks_for_something(settings: &EffectiveSettings<'_>) -> bool {
    settings.spread.as_ref().map_or(settings.high_availability.is_some(), |entries| !entries.is_empty())
        || settings.keep_spread.is_some_and(|on| on.value)
        || !settings.anti_affinity_entries().is_empty()
        || !settings.preferred_nodes.is_empty()
        || !settings.picked_by_label.is_empty()
        || !settings.added_tolerations.is_empty()
        || settings.any_limit().is_some()
        || settings.allow_node_name.is_some_and(|allowed| !allowed.value)
        || settings.capacity.is_some()
}

/// `top` is the override, or the base again.
pub fn contradictions(settings: &EffectiveSettings<'_>, base: &Layer, top: &Layer) -> Result<(), Fault> {
    let spread = top.spread.as_deref().or(base.spread.as_deref()).unwrap_or_default();
    let keys: Vec<_> = spread.iter().map(|entry| resolve_key(&entry.topology_key.0, settings.zone_key)).collect();
    if let Some(index) = (0..keys.len()).find(|&index| keys[..index].contains(&keys[index])) {
        let cause = format!("{} already has an entry in spread; keep one for each key", Quoted(keys[index]));
        return Err(Fault::at(&format!("spread[{index}].topologyKey"), cause));
    }

    let is_picked = |key: &str| {
        let mut required =
            [top, base].into_iter().flat_map(|layer| &layer.nodes).flat_map(|it| it.entries(NodeField::Require));
        required.find(|(its_key, _)| *its_key == key).is_some_and(|(_, values)| values.is_picked_for_each_pod())
    };
    if let Some(index) = (0..keys.len()).find(|&index| spread[index].needs_several_domains() && is_picked(keys[index]))
    {
        let cause = format!(
            "nodes.require gives each pod one value of {}, so pods would stay Pending; remove this",
            Quoted(keys[index])
        );
        return Err(Fault::at(&format!("spread[{index}].minDomains"), cause));
    }

    for limits in settings.node_limits_by_key() {
        satisfiable(limits.iter().map(|limit| limit.source.gives(&limit.value)).collect())?;
    }
    // An override may well require what the base only prefers to avoid.
    for preference in &settings.preferred_nodes {
        let beside = settings.node_limits.iter().filter(|limit| {
            limit.key == preference.requirement.key && limit.source.override_name() == preference.source.override_name()
        });
        let limits = beside.map(|limit| limit.source.gives(&limit.value));
        satisfiable(limits.chain([preference.source.gives(&preference.requirement)]).collect())?;
    }
    Ok(())
}

fn satisfiable(on_one_key: Vec<Sourced<'_, &Requirement>>) -> Result<(), Fault> {
    if !on_one_key.iter().fold(LabelValues::any(), |values, rule| values.narrowed(rule.value)).is_empty() {
        return Ok(());
    }
    let named = examples(on_one_key.iter().map(|rule| format!("{} from {}", Quoted(rule.value), rule.source)));
    Err(Fault::at("nodes", format!("no node can meet {named}; change or remove one")))
}
