//! Finds the pods that bear on another, without looking at every pod.

use std::collections::HashMap;

use super::Resident;
use crate::kubernetes::{AffinityTerm, Labels, Pod, Selector, TopologyRule};

/// A key and its value. None stands for any labels.
type Label<'a> = Option<(&'a str, &'a str)>;
/// None stands for any namespace.
type Scope<'a> = Option<&'a str>;

#[derive(Default)]
pub(super) struct Register<'a> {
    /// In the order of their namespaces.
    by_label: HashMap<Label<'a>, Vec<&'a Resident<'a>>>,
    /// Those with required anti-affinity, by what a pod must have to be repelled.
    guards: HashMap<(Scope<'a>, Label<'a>), Vec<&'a Resident<'a>>>,
}

impl<'a> Register<'a> {
    pub fn new(mut residents: Vec<&'a Resident<'a>>) -> Self {
        let mut register = Self::default();
        residents.sort_by_key(|resident| resident.namespace);
        for &resident in &residents {
            for label in with_any(resident.pod.labels()) {
                register.by_label.entry(label).or_default().push(resident);
            }
        }
        for resident in residents {
            for term in resident.repelling_terms() {
                let Some(selector) = &term.rule.selector else { continue };
                let scope = scope(term, resident.namespace);
                register.guards.entry((scope, register.rarest(selector, scope))).or_default().push(resident);
            }
        }
        register
    }

    /// The pods that this one's hard rules select, and those whose own select it. Its namespace comes first.
    pub fn bearing_on(&self, pod: &Pod<'_>) -> Vec<&'a Resident<'a>> {
        let hard = pod.spread.iter().map(|it| &it.rule).filter(|rule| rule.is_hard());
        let mut found: Vec<_> = hard.flat_map(|rule| self.selected_by(rule, Some(pod.namespace))).collect();
        found.extend(self.sought_by(&pod.anti_affinity.required, pod.namespace));
        found.extend(self.sought_by(&pod.affinity.required, pod.namespace));
        found.extend(self.repelling(pod));
        let order = |it: &&'a Resident<'a>| (it.namespace != pod.namespace, it.namespace, it.pod.name());
        found.sort_by_key(order);
        found.dedup_by_key(|it| order(it));
        found
    }

    /// `namespace` is that of the pod with the terms.
    pub fn sought_by(&self, terms: &[AffinityTerm], namespace: &str) -> Vec<&'a Resident<'a>> {
        let sought = |term: &AffinityTerm| {
            let mut selected = self.selected_by(&term.rule, scope(term, namespace));
            selected.retain(|it| term.surely_looks_in(it.namespace));
            selected
        };
        terms.iter().flat_map(sought).collect()
    }

    fn selected_by(&self, rule: &TopologyRule, scope: Scope<'_>) -> Vec<&'a Resident<'a>> {
        let candidates = rule.selector.iter().flat_map(|selector| self.with(self.rarest(selector, scope), scope));
        candidates.filter(|it| rule.selects(it.pod.labels())).copied().collect()
    }

    fn repelling(&self, pod: &Pod<'_>) -> Vec<&'a Resident<'a>> {
        let guards: &HashMap<(Scope<'_>, Label<'_>), _> = &self.guards;
        let keys = with_any(&pod.labels).flat_map(|label| [(Some(pod.namespace), label), (None, label)]);
        let repels = |term: &AffinityTerm| term.rule.selects(&pod.labels) && term.surely_looks_in(pod.namespace);
        let candidates = keys.filter_map(|key| guards.get(&key)).flatten().copied();
        candidates.filter(|it| it.repelling_terms().iter().any(repels)).collect()
    }

    /// Of the labels that the selector insists on.
    fn rarest<'s>(&self, selector: &'s Selector, scope: Scope<'_>) -> Label<'s> {
        selector.fixed_labels().min_by_key(|&label| self.with(Some(label), scope).len())
    }

    fn with<'s>(&'s self, label: Label<'s>, scope: Scope<'_>) -> &'s [&'a Resident<'a>] {
        let by_label: &HashMap<Label<'_>, _> = &self.by_label;
        let all: &[_] = by_label.get(&label).map_or(&[], Vec::as_slice);
        let Some(name) = scope else { return all };
        &all[all.partition_point(|it| it.namespace < name)..all.partition_point(|it| it.namespace <= name)]
    }
}

fn with_any<'l>(labels: &'l Labels<'_>) -> impl Iterator<Item = Label<'l>> {
    labels.iter().map(Some).chain([None])
}

fn scope<'n>(term: &AffinityTerm, own_namespace: &'n str) -> Scope<'n> {
    term.looks_only_in(own_namespace).then_some(own_namespace)
}
