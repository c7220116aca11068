//! The scheduler's filters, for one pod at a time.

use std::collections::BTreeMap;

use pod_placement_harness::request::text;
use serde_json::Value;

use crate::meaning::{GPU, REQUIRED, items, selects, tolerates};

/// The nodes, and each bound pod with its node.
pub struct Scheduler<'a> {
    pub nodes: &'a [Value],
    pub bound: Vec<(&'a Value, &'a Value)>,
}

impl Scheduler<'_> {
    pub fn admits(&self, pod: &Value, node: &Value) -> bool {
        selects(&pod["spec"], &node["metadata"])
            && is_tolerated(pod, node)
            && has_spread_keys(pod, node)
            && self.has_room(pod, node)
            && self.bound.iter().all(|&(other, its)| !repels(pod, node, other, its) && !repels(other, its, pod, node))
            && constraints(pod).iter().all(|constraint| self.is_within_skew(constraint, pod, node))
    }

    pub fn pods_on<'s>(&'s self, node: &'s Value) -> impl Iterator<Item = &'s Value> {
        self.bound.iter().filter(move |(_, its)| std::ptr::eq(*its, node)).map(|&(pod, _)| pod)
    }

    fn has_room(&self, pod: &Value, node: &Value) -> bool {
        let has_port = |pod: &Value| !pod["spec"]["containers"][0]["ports"].is_null();
        let has_enough = |resource: &&str| {
            let taken: u64 = self.pods_on(node).chain([pod]).map(|pod| request(pod, resource)).sum();
            taken <= thousandths(&node["status"]["allocatable"][resource])
        };
        ["cpu", "memory", GPU].iter().all(has_enough) && !(has_port(pod) && self.pods_on(node).any(has_port))
    }

    fn is_within_skew(&self, constraint: &Value, pod: &Value, node: &Value) -> bool {
        let is_counted = |node: &&Value| {
            has_spread_keys(pod, node)
                && (constraint["nodeAffinityPolicy"] == "Ignore" || selects(&pod["spec"], &node["metadata"]))
                && (constraint["nodeTaintsPolicy"] != "Honor" || is_tolerated(pod, node))
        };
        let mut domains = BTreeMap::new();
        for each in self.nodes.iter().filter(is_counted) {
            let pods = self.pods_on(each).filter(|other| counts(constraint, pod, other));
            *domains.entry(domain(constraint, each)).or_insert(0) += pods.count() as u64;
        }
        let enough = domains.len() as u64 >= constraint["minDomains"].as_u64().unwrap_or(1);
        let lowest = domains.values().min().copied().filter(|_| enough).unwrap_or(0);
        let here = domains[&domain(constraint, node)] + u64::from(counts(constraint, pod, pod));
        Some(here - lowest) <= constraint["maxSkew"].as_u64()
    }
}

fn constraints(pod: &Value) -> &[Value] {
    items(&pod["spec"]["topologySpreadConstraints"])
}

fn domain<'a>(rule: &Value, node: &'a Value) -> Option<&'a str> {
    node["metadata"]["labels"][text(&rule["topologyKey"])].as_str()
}

fn has_spread_keys(pod: &Value, node: &Value) -> bool {
    constraints(pod).iter().all(|constraint| domain(constraint, node).is_some())
}

fn is_tolerated(pod: &Value, node: &Value) -> bool {
    items(&node["spec"]["taints"]).iter().all(|taint| {
        let taint = ["key", "value", "effect"].map(|field| text(&taint[field]));
        taint[2] == "PreferNoSchedule" || items(&pod["spec"]["tolerations"]).iter().any(|each| tolerates(each, taint))
    })
}

/// Whether a rule of `pod` selects `other`.
fn counts(rule: &Value, pod: &Value, other: &Value) -> bool {
    let (own, theirs) = (&pod["metadata"]["labels"], &other["metadata"]["labels"]);
    let mut wanted = rule["labelSelector"]["matchLabels"].as_object().into_iter().flatten();
    wanted.all(|(key, value)| theirs[key] == *value)
        && items(&rule["matchLabelKeys"]).iter().map(text).all(|key| own[key].is_null() || own[key] == theirs[key])
}

fn repels(pod: &Value, node: &Value, other: &Value, others_node: &Value) -> bool {
    items(&pod["spec"]["affinity"]["podAntiAffinity"][REQUIRED]).iter().any(|term| {
        domain(term, node).is_some() && domain(term, node) == domain(term, others_node) && counts(term, pod, other)
    })
}

/// For a pod with one container and at most one init container.
fn request(pod: &Value, resource: &str) -> u64 {
    let of = |container: &Value| {
        let resources = &container["resources"];
        thousandths(resources["requests"].get(resource).unwrap_or(&resources["limits"][resource]))
    };
    let (main, first) = (&pod["spec"]["containers"][0], &pod["spec"]["initContainers"][0]);
    if first["restartPolicy"] == "Always" { of(main) + of(first) } else { of(main).max(of(first)) }
}

/// All memory here is in `Gi`, so that unit can be dropped.
fn thousandths(quantity: &Value) -> u64 {
    let number = |digits: &str| digits.parse::<u64>().unwrap_or(0);
    text(quantity).strip_suffix('m').map_or_else(|| 1000 * number(text(quantity).trim_end_matches("Gi")), number)
}
