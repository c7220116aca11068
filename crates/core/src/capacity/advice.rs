//! Warns where the nodes do not suit a pod's soft rules.

use crate::Finding;
use crate::kubernetes::names::{HOSTNAME, KARPENTER_POOL};
use crate::kubernetes::{Node, Pod};
use crate::message::Quoted;
use crate::settings::{EffectiveSettings, HighAvailability};

/// From about here, anti-affinity on every pod is most of the scheduler's work.
const MANY_NODES: usize = 500;
/// Each is a pass over the nodes.
const MOST_KEYS: usize = 3;

/// `pod` is as it will be after mutation.
pub fn check(pod: &Pod<'_>, settings: &EffectiveSettings<'_>, nodes: &[Node<'_>]) -> Option<Finding> {
    let eligible = || {
        let tolerates = |taint| pod.tolerations.iter().any(|each| each.may_tolerate(taint));
        nodes.iter().filter(move |node| pod.nodes.mismatch(node).is_none() && node.taints.iter().all(tolerates))
    };
    let mut soft = pod.spread.iter().map(|it| &it.rule).filter(|rule| rule.selects_self && !rule.is_hard());
    let mode = settings.high_availability.filter(|_| settings.spread.is_none());
    let is_light = mode.is_some_and(|mode| mode.value == HighAvailability::Light);

    if pod.anti_affinity.iter().any(|term| term.rule.selects_self) {
        let mode = mode.filter(|_| !is_light && settings.anti_affinity.is_none() && pod.replicas >= Some(2))?;
        soft.find(|rule| rule.topology_key == settings.zone_key)?;
        pod.anti_affinity.preferred.iter().find(|term| term.rule.selects_self_on(HOSTNAME))?;
        let reason = match nodes.len() {
            MANY_NODES.. => format!("on {} nodes its anti-affinity slows the scheduler", nodes.len()),
            _ => eligible()
                .find(|node| node.labels.has(KARPENTER_POOL))
                .map(|_| "Karpenter would add a node for each replica")?
                .to_owned(),
        };
        let message =
            format!("{} is true, and {reason}; every node has a zone, so Light suits them better", mode.source);
        let all_have_zones = nodes.iter().all(|node| node.labels.has(settings.zone_key));
        return all_have_zones.then(|| Finding::warning("light-suits", String::new(), message).under(mode.source));
    }

    eligible().next()?;
    if let Some(mode) = mode.filter(|_| is_light) {
        soft.find(|rule| rule.topology_key == settings.zone_key)?;
        let node = eligible().find(|node| !node.labels.has(settings.zone_key))?;
        let message = format!(
            "{} is Light, which spreads nothing over nodes without the label {}, such as {}; label them, or set it to true",
            mode.source,
            Quoted(settings.zone_key),
            Quoted(&*node.name)
        );
        return Some(Finding::warning("light-needs-zones", String::new(), message).under(mode.source));
    }
    let key =
        &soft.take(MOST_KEYS).find(|rule| !eligible().any(|node| node.labels.has(&rule.topology_key)))?.topology_key;
    let message = format!(
        "no eligible node has the label {}, so soft spread on it lets all replicas share one node; \
         label the nodes, or add pod anti-affinity",
        Quoted(key)
    );
    Some(Finding::warning("spread-key-missing", String::new(), message))
}
