//! The annotation `pod-placement/added`: a line `RULE from SETTING` for each rule that the policy added.
//!
//! It is a stored format. A line is never parsed back into a rule: each rule of the pod is described
//! in the same words, and the two are compared.

use std::collections::BTreeMap;

use crate::edit::{Change, RuleAt};
use crate::kubernetes::{Labels, Pod, Strength};

pub const RECORD: &str = "pod-placement/added";
/// The rule of a line that says that the pod is one of an override's `firstReplicas`.
pub const FIRST_REPLICA: &str = "early replica";

const JOINT: &str = " from ";

/// One placement rule of a pod.
pub struct Rule<'a> {
    pub at: RuleAt,
    pub text: String,
    /// The setting that the record names for it. None for the author's own.
    pub added_by: Option<&'a str>,
}

pub fn line(rule: &str, setting: &str) -> String {
    [rule, JOINT, setting].concat()
}

/// Each rule and its setting.
pub fn lines<'a>(annotations: &'a Labels<'_>) -> impl Iterator<Item = (&'a str, &'a str)> {
    annotations.get(RECORD).unwrap_or_default().lines().filter_map(|line| line.split_once(JOINT))
}

/// All the rules of the kinds that the policy adds. It adds at the end of each list, so of several
/// that a line describes, the last is its own.
pub fn rules<'a>(pod: &'a Pod<'_>) -> Vec<Rule<'a>> {
    let mut settings: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (rule, setting) in lines(&pod.annotations) {
        settings.entry(rule).or_default().push(setting);
    }
    let described = places(pod).into_iter().map(|at| Rule { at, text: describe(pod, at), added_by: None });
    let mut rules: Vec<_> = described.collect();
    for rule in rules.iter_mut().rev() {
        rule.added_by = settings.get_mut(&*rule.text).and_then(Vec::pop);
    }
    rules
}

/// Where the rules are that the record names.
pub fn recorded(pod: &Pod<'_>) -> Vec<RuleAt> {
    if !pod.annotations.has(RECORD) {
        return Vec::new();
    }
    rules(pod).into_iter().filter(|rule| rule.added_by.is_some()).map(|rule| rule.at).collect()
}

/// Takes out the rules that the record names, and gives the changes that did so.
pub fn remove_recorded(pod: &mut Pod<'_>) -> Vec<Change> {
    let mut changes = Vec::new();
    // From the back, so that no index moves.
    for at in recorded(pod).into_iter().rev() {
        if let Some(change) = Change::removing(at, pod) {
            change.apply(pod);
            changes.push(change);
        }
    }
    changes
}

fn places(pod: &Pod<'_>) -> Vec<RuleAt> {
    let terms = pod.nodes.required.iter().flatten().enumerate();
    let requirements =
        terms.flat_map(|(term, it)| (0..it.labels.len()).map(move |index| RuleAt::NodeRequirement { term, index }));
    ((0..pod.tolerations.len()).map(RuleAt::Toleration))
        .chain(requirements)
        .chain((0..pod.nodes.preferred.len()).map(RuleAt::NodePreference))
        .chain((0..pod.spread.len()).map(RuleAt::Spread))
        .chain(pod.anti_affinity.indexed().map(|(index, term)| RuleAt::AntiAffinity(term.rule.strength, index)))
        .collect()
}

pub fn describe(pod: &Pod<'_>, at: RuleAt) -> String {
    match at {
        RuleAt::Toleration(index) => format!("toleration {}", pod.tolerations[index]),
        RuleAt::NodeRequirement { term, index } => {
            let requirement = &pod.nodes.required.as_deref().unwrap_or_default()[term].labels[index];
            if term == 0 {
                format!("nodes with {requirement}")
            } else {
                format!("nodes with {requirement} in term {term}")
            }
        }
        RuleAt::NodePreference(index) => {
            let preference = &pod.nodes.preferred[index];
            let requirements: Vec<_> = preference.term.labels.iter().map(ToString::to_string).collect();
            format!("preferred nodes with {} (weight {})", requirements.join(","), preference.weight)
        }
        RuleAt::Spread(index) => {
            let rule = &pod.spread[index].rule;
            [if rule.is_hard() { "hard spread on " } else { "soft spread on " }, &rule.topology_key].concat()
        }
        RuleAt::AntiAffinity(strength, index) => {
            let term = &pod.anti_affinity.of(strength)[index];
            let key = &term.rule.topology_key;
            match (strength, term.weight) {
                (Strength::Preferred, Some(weight)) => format!("anti-affinity on {key} (weight {weight})"),
                _ => format!("required anti-affinity on {key}"),
            }
        }
    }
}
