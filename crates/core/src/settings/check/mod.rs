//! Refuses settings that are mistaken, or that would make the API server refuse pods.

mod fields;
mod guard;
mod merged;
mod nodes;
mod tolerations;

use std::collections::BTreeSet;

use super::annotations::NamespaceRules;
use super::document::Settings;
use super::layer::{Layer, ONLY_AT_THE_TOP, ONLY_IN_OVERRIDES};
use super::merge::Layers;
use crate::fault::{at_most, ensure};
use crate::message::Quoted;
use crate::{Fault, Within};

const MOST_OVERRIDES: usize = 2000;
const MOST_MERGED_VALUES: usize = 500_000;
/// For `spread`, `antiAffinity` and the keys of each `nodes` map.
const MOST_RULES: usize = 100;
/// For every other list.
const MOST_ITEMS: usize = 1000;

type Checked = Result<(), Fault>;

impl Settings {
    pub fn check(&self) -> Checked {
        let no_annotations = NamespaceRules::default();
        let misplaced = [self.base.name.is_some(), self.base.matcher.is_some()];
        in_place(&ONLY_IN_OVERRIDES, &misplaced, "in an item of overrides")?;
        fields::exempt(&self.exempt).within("exempt")?;
        fields::layer(&self.base)?;
        if_set(&self.base.nodes, nodes::drops_nothing)?;
        let base = Layers::new(&self.base, []).merge(&no_annotations, None)?;
        merged::contradictions(&base, &self.base, &self.base)?;
        let mut asks = self.namespace_annotations || merged::asks_for_something(&base);

        at_most(self.overrides.len(), MOST_OVERRIDES).within("overrides")?;
        let requirements =
            base.node_limits.iter().map(|it| &it.value).chain(base.preferred_nodes.iter().map(|it| &it.requirement));
        let values: usize = requirements.map(|each| 1 + each.values.len()).sum();
        ensure(values.saturating_mul(self.overrides.len()) <= MOST_MERGED_VALUES, || {
            format!("each is checked against the {values} keys and values in nodes, which is over the limit of {MOST_MERGED_VALUES} in all")
        })
        .within("overrides")?;
        let mut names = BTreeSet::new();
        for (index, name) in self.override_names().enumerate() {
            let in_override = |fault: Fault| fault.noting(format_args!(", in the override {}", Quoted(name)));
            self.overrides[index].layer().map_err(in_override)?;
            let checked = check_name(name, &mut names).within("name").and_then(|()| self.check_override(index));
            asks |= checked.within(format_args!("overrides[{index}]")).map_err(in_override)?;
        }
        ensure(asks, || {
            "these settings ask for nothing; start with highAvailability: true, or set spread, antiAffinity, \
             nodes, tolerations, capacity or namespaceAnnotations"
                .into()
        })
    }

    /// Whether the override, over the base, asks for something.
    fn check_override(&self, index: usize) -> Result<bool, Fault> {
        let (layer, no_annotations) = (self.overrides[index].layer()?, NamespaceRules::default());
        let misplaced = [layer.exempt.is_some(), layer.namespace_annotations.is_some(), layer.overrides.is_some()];
        in_place(&ONLY_AT_THE_TOP, &misplaced, "at the top level")?;
        fields::matcher(&self.overrides[index].matcher).within("match")?;
        fields::layer(layer)?;
        let effective = Layers::new(&self.base, [layer]).merge(&no_annotations, None)?;
        merged::contradictions(&effective, &self.base, layer)?;
        if let Some(field) = guard::emptied(&self.overrides[index]) {
            // The limit may be the base's, or an earlier override's.
            self.lifts_nothing(&[], layer)
                .and_then(|()| self.lifts_nothing(&Vec::from_iter(self.layers().skip(1).take(index)), layer))
                .within(field)?;
        }
        Ok(merged::asks_for_something(&effective))
    }

    fn lifts_nothing(&self, earlier: &[&Layer], layer: &Layer) -> Checked {
        let no_annotations = NamespaceRules::default();
        let before = Layers::new(&self.base, earlier.iter().copied()).merge(&no_annotations, None);
        let after = Layers::new(&self.base, earlier.iter().copied().chain([layer])).merge(&no_annotations, None);
        let Some(limit) = before.ok().zip(after.ok()).and_then(|(before, after)| guard::lifted(&before, &after)) else {
            return Ok(());
        };
        Err(Fault::new(format!(
            "is empty, so this would lift {limit} in all namespaces; list some, or write namespaces: \"*\" if that is meant"
        )))
    }
}

fn in_place(fields: &[&str], misplaced: &[bool], place: &str) -> Checked {
    let mut fields = fields.iter().zip(misplaced);
    fields.try_for_each(|(field, &wrong)| ensure(!wrong, || format!("this field belongs {place}")).within(field))
}

fn check_name<'a>(name: &'a str, earlier: &mut BTreeSet<&'a str>) -> Checked {
    ensure(!name.is_empty() && !name.contains(','), || "must be a word or phrase with no comma".into())?;
    ensure(earlier.insert(name), || "an earlier override has this name; give each its own".into())
}

fn weight(weight: &i32) -> Checked {
    ensure((1..=100).contains(weight), || format!("{weight} is out of range; use 1 to 100"))
}

/// Checks each item of a list, and names the one at fault by its index.
fn each<T>(items: &[T], check: impl Fn(&T) -> Checked) -> Checked {
    at_most(items.len(), MOST_ITEMS)?;
    items.iter().enumerate().try_for_each(|(index, item)| check(item).within(format_args!("[{index}]")))
}

fn if_set<T>(field: &Option<T>, check: impl FnOnce(&T) -> Checked) -> Checked {
    field.as_ref().map_or(Ok(()), check)
}

#[cfg(test)]
mod tests {
    use crate::testing::checked;
    use rstest::rstest;

    #[rstest]
    #[case::nothing("{}", "ask for nothing")]
    #[case::a_typo("highAvailabilty: true", "highAvailabilty")]
    #[case::a_typo_in_an_override("overrides: [{name: a, nodes: {requires: {}}}]", "overrides[0].nodes")]
    #[case::a_typo_in_a_match("overrides: [{match: {namespace: a}, capacity: Warn}]", "overrides[0].match")]
    #[case::a_misplaced_field("overrides: [{exempt: {users: a}}]", "belongs at the top level")]
    #[case::a_repeated_name("overrides: [{name: a, capacity: Warn}, {name: a}]", "overrides[1].name")]
    #[case::a_weight("nodes: {prefer: {a: {values: b, weight: 101}}}", "1 to 100")]
    #[case::a_weight_on_a_limit("nodes: {require: {a: {values: b, weight: 1}}}", "nodes.require")]
    #[case::two_ways_to_pick("nodes: {require: {a: {fromLabel: b, byIndex: [c]}}}", "nodes.require")]
    #[case::a_contradiction("nodes: {require: {a: b}, deny: {a: b}}", "nodes.")]
    #[case::one_domain_of_three(
        "{nodes: {require: {a: {byIndex: [b, c]}}}, spread: [{topologyKey: a, whenUnsatisfiable: DoNotSchedule, minDomains: 3}]}",
        "spread[0].minDomains"
    )]
    #[case::no_first_replicas("overrides: [{match: {firstReplicas: 0}, capacity: Warn}]", "match.firstReplicas")]
    fn refuses(#[case] settings: &str, #[case] cause: &str) {
        let fault = checked(settings).err().expect("a fault").to_string();
        assert!(fault.contains(cause), "{fault}");
    }
}
