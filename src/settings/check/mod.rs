//! Refuses settings that are mistaken, or that would make the API server refuse pods.

mod fields;
mod merged;
mod tolerations;

pub use tolerations::toleration;

use std::collections::BTreeSet;

use super::overrides::Override;
use super::{Effective, NamespaceRules, Settings};
use crate::json::{Fault, Within, at_most};
use crate::message::Quoted;

pub const MOST_OVERRIDES: usize = 2000;
const MOST_MERGED_VALUES: usize = 500_000;
/// For `spread`, `antiAffinity` and the keys of each `nodes` map.
pub const MOST_RULES: usize = 100;
/// For every other list.
pub const MOST_ITEMS: usize = 1000;

type Checked = Result<(), Fault>;

impl Settings<'_> {
    pub fn check(&self) -> Checked {
        let no_annotations = NamespaceRules::default();
        fields::exempt(&self.exempt).within("exempt")?;
        fields::rules(&self.base, true)?;
        let base = Effective::merge(&self.base, &[], &no_annotations)?;
        merged::contradictions(&base, &self.base, &self.base)?;
        let mut asks = self.namespace_annotations || merged::asks_for_something(&base);

        at_most(self.overrides.len(), MOST_OVERRIDES).within("overrides")?;
        let values: usize =
            base.node_limits.iter().chain(&base.preferred_nodes).map(|rule| 1 + rule.values.len()).sum();
        ensure(values.saturating_mul(self.overrides.len()) <= MOST_MERGED_VALUES, || {
            format!("each is checked against the {values} keys and values in nodes, which is over the limit of {MOST_MERGED_VALUES} in all")
        })
        .within("overrides")?;
        let mut names = BTreeSet::new();
        for (index, each) in self.overrides.iter().enumerate() {
            let name = each.name()?;
            let in_override = |fault: Fault| fault.noting(format_args!(", in the override {}", Quoted(name)));
            each.matcher().and(each.rules()).map_err(in_override)?;
            let checked = check_name(name, &mut names).within("name").and_then(|()| self.check_override(each));
            asks |= checked.within(format_args!("overrides[{index}]")).map_err(in_override)?;
        }
        if asks {
            return Ok(());
        }
        Err(Fault::new(
            "these settings ask for nothing; start with highAvailability: true, or set spread, antiAffinity, \
             nodes, tolerations, capacity or namespaceAnnotations",
        ))
    }

    /// Whether the override, over the base, asks for something.
    fn check_override(&self, each: &Override<'_>) -> Result<bool, Fault> {
        let no_annotations = NamespaceRules::default();
        fields::matcher(each.matcher()?).within("match")?;
        fields::rules(each.rules()?, false)?;
        let effective = Effective::merge(&self.base, &[each], &no_annotations)?;
        merged::contradictions(&effective, &self.base, each.rules()?)?;
        Ok(merged::asks_for_something(&effective))
    }
}

fn check_name<'a>(name: &'a str, earlier: &mut BTreeSet<&'a str>) -> Checked {
    ensure(!name.is_empty() && !name.contains(','), || "must be a word or phrase with no comma".into())?;
    ensure(earlier.insert(name), || "an earlier override has this name; give each its own".into())
}

/// Checks each item of a list, and names the one at fault by its index.
pub fn each<T>(items: &[T], check: impl Fn(&T) -> Checked) -> Checked {
    at_most(items.len(), MOST_ITEMS)?;
    items.iter().enumerate().try_for_each(|(index, item)| check(item).within(format_args!("[{index}]")))
}

fn if_set<T>(field: &Option<T>, check: impl FnOnce(&T) -> Checked) -> Checked {
    field.as_ref().map_or(Ok(()), check)
}

fn ensure(holds: bool, cause: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(Fault::new(cause())) }
}
