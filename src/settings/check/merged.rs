//! Checks on the base alone, or on one override as merged with it.

use crate::json::Fault;
use crate::kubernetes::{LabelValues, Requirement};
use crate::message::{Quoted, examples};
use crate::settings::effective::resolve_key;
use crate::settings::rules::Rules;
use crate::settings::{Effective, Ruled, Setting};

pub fn asks_for_something(rules: &Effective<'_>) -> bool {
    !rules.spread.is_empty()
        || rules.anti_affinity.as_ref().is_some_and(|entries| !entries.is_empty())
        || !rules.preferred_nodes.is_empty()
        || !rules.added_tolerations.is_empty()
        || rules.any_limit().is_some()
        || rules.allow_node_name.is_some_and(|allowed| !allowed.value)
        || rules.capacity.is_some()
}

/// `top` is the override, or the base again.
pub fn contradictions(rules: &Effective<'_>, base: &Rules, top: &Rules) -> Result<(), Fault> {
    let spread = top.spread.as_ref().or(base.spread.as_ref()).into_iter().flatten();
    let keys: Vec<_> = spread.map(|entry| resolve_key(&entry.topology_key.0, rules.zone_key)).collect();
    if let Some(index) = (0..keys.len()).find(|&index| keys[..index].contains(&keys[index])) {
        let cause = format!("{} already has an entry in spread; keep one for each key", Quoted(keys[index]));
        return Err(Fault::at(&format!("spread[{index}].topologyKey"), &cause));
    }

    for limits in rules.node_limits.chunk_by(|left, right| left.key == right.key) {
        satisfiable(limits.iter().collect())?;
    }
    // An override may well require what the base only prefers to avoid.
    for preference in &rules.preferred_nodes {
        let beside = |limit: &&Ruled<'_, Requirement>| limit.key == preference.key && layer(limit) == layer(preference);
        satisfiable(rules.node_limits.iter().filter(beside).chain([preference]).collect())?;
    }
    Ok(())
}

fn layer<'s>(rule: &Ruled<'s, Requirement>) -> Option<&'s str> {
    match rule.setting {
        Setting::Field { in_override, .. } => in_override,
        Setting::Annotation(_) => None,
    }
}

fn satisfiable(on_one_key: Vec<&Ruled<'_, Requirement>>) -> Result<(), Fault> {
    if !on_one_key.iter().fold(LabelValues::any(), |values, rule| values.narrowed(rule)).is_empty() {
        return Ok(());
    }
    let named = examples(on_one_key.iter().map(|rule| format!("{} from {}", Quoted(&rule.value), rule.setting)));
    Err(Fault::at("nodes", &format!("no node can meet {named}; change or remove one")))
}
