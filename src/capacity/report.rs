//! Words a shortage: how large it is, the rule at fault, what would mend it, and why nodes are out.

use std::collections::BTreeMap;

use super::Estimate;
use super::census::{Census, Reason};
use super::room::{Division, UNLIMITED};
use crate::kubernetes::names::HOSTNAME;
use crate::message::{Quoted, counted, examples};

pub fn headline(estimate: &Estimate<'_>, replicas: u32) -> String {
    let (shortfall, divisions) = (estimate.shortfall(replicas), &estimate.room.divisions);
    let at_fault = divisions.iter().min_by_key(|division| match division.skew_binds {
        true => division.total(),
        false => division.one_each().unwrap_or(UNLIMITED),
    });
    let (cause, more) = match at_fault {
        Some(division) if !estimate.census.eligible.is_empty() => match division.max_skew() {
            Some(skew) => uneven(division, skew, replicas.into(), divisions),
            None => (one_each(division), more(shortfall, &division.rule.topology_key)),
        },
        _ => ("no node admits them".to_owned(), from_nothing(divisions, shortfall)),
    };
    // With several rules, the next one may bind once this one is mended.
    let mend = if divisions.len() > 1 { format!("it takes at least {more}") } else { format!("{more} would do") };
    format!("spec.replicas: {shortfall} of {replicas} replicas would stay Pending: {cause}; {mend}")
}

fn one_each(division: &Division<'_>) -> String {
    let key = &division.rule.topology_key;
    let (noun, domains) = (noun(key), division.total());
    format!("required anti-affinity on {} allows one per {noun}, and finds {}", Quoted(key), counted(domains, noun))
}

fn uneven(division: &Division<'_>, skew: u64, replicas: u64, all: &[Division<'_>]) -> (String, String) {
    let key = &division.rule.topology_key;
    let rule = format!("hard spread on {} with maxSkew {skew}", Quoted(key));
    let domains = division.domains.len() as u64;
    let empty = division.domains.iter().filter(|domain| domain.eligible_nodes == 0).count() as u64;
    // Short of minDomains, or with a domain that stays empty, each domain takes just the skew.
    let enough_at_skew = (replicas - division.total().min(replicas)).div_ceil(skew).max(1);
    if division.missing_domains() > 0 {
        let cause = format!(
            "{rule} and minDomains {} finds {}",
            domains + division.missing_domains(),
            counted(domains, noun(key))
        );
        return (cause, more(enough_at_skew.min(division.missing_domains() + empty), key));
    }

    let smallest = division.domains.iter().min_by_key(|domain| (domain.room, domain.eligible_nodes));
    let (name, room) = smallest.map_or(("", 0), |domain| (domain.name.unwrap_or_default(), domain.room));
    let (noun, name) = (noun(key), Quoted(name));
    if empty > 0 {
        let cause = format!("{rule} counts {noun} {name}, which can take none");
        let filled = enough_at_skew.min(empty);
        return (
            cause,
            if key == HOSTNAME { more(filled, key) } else { format!("{} with an eligible node", more(filled, key)) },
        );
    }
    let one_per_node = all.iter().any(|other| other.rule.topology_key == HOSTNAME && other.one_each().is_some());
    let nodes = if one_per_node { nodes_to_level_up(division, skew, replicas) } else { 1 };
    (format!("{rule} is held back by {noun} {name}, which can take {room}"), more(nodes, HOSTNAME))
}

/// With one replica on each node: the nodes that the small domains need for all replicas to fit.
fn nodes_to_level_up(division: &Division<'_>, skew: u64, replicas: u64) -> u64 {
    let sizes = || division.domains.iter().map(|domain| domain.eligible_nodes);
    let fits = |level: u64| sizes().map(|size| size.clamp(level, level + skew)).sum::<u64>();
    // The highest level of the emptiest domain that is still too low. Each node above it adds a replica.
    let (mut low, mut high) = (0, replicas);
    while high - low > 1 {
        let middle = low.midpoint(high);
        if fits(middle) < replicas { low = middle } else { high = middle }
    }
    let cost = |level: u64| sizes().map(|size| level.saturating_sub(size)).sum::<u64>();
    cost(high).min(cost(low) + replicas.saturating_sub(fits(low))).max(1)
}

fn from_nothing(divisions: &[Division<'_>], replicas: u64) -> String {
    let Some(first) = divisions.first() else { return more(1, HOSTNAME) };
    let count = match first.max_skew() {
        Some(skew) => replicas.div_ceil(skew).min(first.domains.len() as u64 + first.missing_domains()),
        None => replicas,
    };
    more(count.max(1), &first.rule.topology_key)
}

fn more(count: u64, key: &str) -> String {
    counted(count, &format!("more {}", noun(key)))
}

pub fn noun(key: &str) -> &'static str {
    match key {
        HOSTNAME => "node",
        _ if key.ends_with("zone") => "zone",
        _ => "domain",
    }
}

/// The commonest reasons first.
pub fn ruled_out(census: &Census<'_>) -> Option<String> {
    let mut groups: BTreeMap<(u8, &str), (usize, Reason<'_>)> = BTreeMap::new();
    for out in &census.ruled_out {
        let group = match out.reason {
            Reason::Selection(key) => (0, key),
            Reason::Taint(taint) => (1, &*taint.key),
            Reason::Cordon => (2, ""),
            Reason::Unlabelled(key) => (3, key),
        };
        groups.entry(group).or_insert((0, out.reason)).0 += 1;
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    let reasons = examples(groups.iter().map(|(count, reason)| match reason {
        Reason::Selection(key) => format!("{count} by node selection on {}", Quoted(key)),
        Reason::Taint(taint) => format!("{count} by the taint {}", Quoted(&*taint.key)),
        Reason::Cordon => format!("{count} cordoned"),
        Reason::Unlabelled(key) => format!("{count} without the hard spread key {}", Quoted(key)),
    }));
    let all = (census.ruled_out.len() + census.eligible.len()) as u64;
    (!groups.is_empty()).then(|| format!("Ruled out of {}: {reasons}", counted(all, "node")))
}
