//! Adds pod anti-affinity: against peers, against other pods, and beside soft spread.
//!
//! Reads `affinity.podAntiAffinity` and the pod's labels, and `antiAffinity`.

use k8s_openapi::api::core::v1::{PodAffinityTerm, WeightedPodAffinityTerm};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

use super::spread::require_separation;
use super::{Edits, Peers};
use crate::findings::Findings;
use crate::kubernetes::names::HOSTNAME;
use crate::kubernetes::{AffinityTerm, Pod};
use crate::message::{Quoted, examples};
use crate::settings::{AntiAffinityEntry, AwayFrom, Effective, Keyed};

const SPREAD_KEY_WEIGHT: i32 = 100;
const HOSTNAME_WEIGHT: i32 = 50;

pub fn apply(pod: &Pod<'_>, rules: &Effective<'_>, peers: &Peers<'_>, edits: &mut Edits, findings: &mut Findings) {
    let companions = companions(rules, edits);
    let mut terms = Terms { pod, edits, peer_keys: Vec::new(), others: Vec::new() };
    for ruled in rules.anti_affinity.iter().flatten() {
        let (key, entry) = ruled.value;
        let weight = (!entry.is_hard()).then(|| entry.weight());
        match &entry.away_from {
            Some(target) => terms.keep_away(ruled, target, rules.mutate, findings),
            None if rules.mutate => terms.keep_from_peers(key, weight, peers),
            None => require_separation(pod, key, entry.is_hard(), ruled.setting, findings),
        }
    }
    for (key, weight) in &companions {
        terms.keep_from_peers(key, Some(*weight), peers);
    }
}

/// A soft constraint turns the scheduler's own node spreading off, and does nothing on nodes that
/// lack its key. These terms make up for both, unless the operator has chosen the peer terms.
fn companions(rules: &Effective<'_>, edits: &Edits) -> Vec<(String, i32)> {
    let chosen = |entries: &Vec<Keyed<'_, AntiAffinityEntry>>| {
        entries.is_empty() || entries.iter().any(|ruled| ruled.1.away_from.is_none())
    };
    let soft = edits.spread.iter().filter(|added| added.when_unsatisfiable == "ScheduleAnyway");
    let mut terms: Vec<_> = soft
        .filter(|added| added.topology_key != HOSTNAME && !rules.anti_affinity.as_ref().is_some_and(chosen))
        .map(|added| (added.topology_key.clone(), SPREAD_KEY_WEIGHT))
        .collect();
    if !terms.is_empty() {
        terms.push((HOSTNAME.to_owned(), HOSTNAME_WEIGHT));
    }
    terms
}

/// The pod's terms, with those added so far. A weight makes a term preferred.
struct Terms<'a> {
    pod: &'a Pod<'a>,
    edits: &'a mut Edits,
    /// The key and hardness of each added peer term.
    peer_keys: Vec<(&'a str, bool)>,
    others: Vec<AffinityTerm>,
}

impl<'a> Terms<'a> {
    fn keep_from_peers(&mut self, key: &'a str, weight: Option<i32>, peers: &Peers<'_>) {
        let strong_enough = |hard| hard || weight.is_some();
        let met = self.pod.anti_affinity.iter().any(|term| term.rule.works_on(key) && strong_enough(term.rule.hard))
            || self.peer_keys.iter().any(|&(added, hard)| added == key && strong_enough(hard));
        if !met && let Some(selector) = peers.selector() {
            self.peer_keys.push((key, weight.is_none()));
            self.add(
                PodAffinityTerm { topology_key: key.to_owned(), label_selector: Some(selector), ..Default::default() },
                weight,
            );
        }
    }

    fn keep_away(
        &mut self,
        ruled: &Keyed<'_, AntiAffinityEntry>,
        target: &AwayFrom,
        mutate: bool,
        findings: &mut Findings,
    ) {
        let (pod, (key, entry), setting) = (self.pod, ruled.value, ruled.setting);
        let selector = selector_for(pod, target);
        if selector == LabelSelector::default() {
            return findings.warning(format_args!(
                "the awayFrom term on {} in {setting} is skipped: the pod has none of its sameLabels; add {}",
                Quoted(key),
                examples(target.same_labels().iter().map(Quoted))
            ));
        }
        let term = PodAffinityTerm {
            topology_key: key.to_owned(),
            label_selector: Some(selector),
            namespaces: (!target.namespaces().is_empty()).then(|| target.namespaces().to_vec()),
            namespace_selector: target.namespace_selector(),
            ..Default::default()
        };
        let wanted = AffinityTerm::new(term.clone(), entry.is_hard(), &pod.labels, pod.namespace);
        let mut present = pod.anti_affinity.iter().chain(&self.others);
        if present.any(|term| (term.rule.hard || !wanted.rule.hard) && term.has_same_target(&wanted)) {
            return;
        }
        if mutate {
            self.add(term, (!entry.is_hard()).then(|| entry.weight()));
            self.others.push(wanted);
        } else if entry.is_hard() || pod.replicas >= Some(2) {
            findings.violation(format_args!(
                "{}.affinity.podAntiAffinity: the term that {setting} asks for is missing; add a {} term on {} that selects {wanted}",
                pod.path(),
                if entry.is_hard() { "required" } else { "preferred" },
                Quoted(key),
            ));
        }
    }

    fn add(&mut self, pod_affinity_term: PodAffinityTerm, weight: Option<i32>) {
        match weight {
            Some(weight) => {
                self.edits.preferred_anti_affinity.push(WeightedPodAffinityTerm { pod_affinity_term, weight })
            }
            None => self.edits.required_anti_affinity.push(pod_affinity_term),
        }
    }
}

/// Spells out `sameLabels`. `matchLabelKeys` would do the same, but not before Kubernetes 1.31.
fn selector_for(pod: &Pod<'_>, target: &AwayFrom) -> LabelSelector {
    let mut selector = target.selector();
    for key in target.same_labels() {
        let Some(value) = pod.labels.get(key) else { continue };
        let listed =
            selector.match_labels.get_or_insert_default().entry(key.clone()).or_insert_with(|| value.to_owned());
        if listed != value {
            let same =
                LabelSelectorRequirement { key: key.clone(), operator: "In".into(), values: Some(vec![value.into()]) };
            selector.match_expressions.get_or_insert_default().push(same);
        }
    }
    selector
}
