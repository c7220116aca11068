//! Words a shortage: how large it is, the rule at fault, what would mend it, and why nodes are out.

use super::Shortage;
use super::division::Division;
use super::estimate::Estimate;
use super::filter::{Limit, Obstacle};
use super::mend::{Mend, NewNode};
use crate::edit::Change;
use crate::kubernetes::names::HOSTNAME;
use crate::kubernetes::{AffinityTerm, Kind, Mismatch};
use crate::message::{Quoted, counted, examples};

/// Of the distinct reasons that are told apart. A message shows only the first few.
const MOST_GROUPS: usize = 32;

pub fn headline(estimate: &Estimate<'_>, shortage: &Shortage) -> String {
    let who = match estimate.problem.pod.source() {
        Kind::Job | Kind::CronJob => "its pods".to_owned(),
        _ => format!("{} of {} replicas", shortage.pending, shortage.replicas),
    };
    let mend = match (&shortage.mend, shortage.mend_is_enough) {
        (Some(mend), true) => format!("; {} would do", describe(mend, estimate)),
        (Some(mend), false) => format!("; try {}", describe(mend, estimate)),
        (None, _) => String::new(),
    };
    format!("{who} would stay Pending: {}{mend}", cause(estimate))
}

pub fn cause_in_a_rollout(estimate: &Estimate<'_>) -> String {
    let by_terms = estimate.slots.iter().find_map(|slot| match slot.obstacle? {
        Obstacle::OwnTerm(term) => {
            Some(format!("required anti-affinity on {} fills the nodes", Quoted(&term.rule.topology_key)))
        }
        Obstacle::OthersTerm(pod) => {
            Some(format!("the required anti-affinity of {} and its like repels it", Quoted(pod)))
        }
        _ => None,
    });
    by_terms.filter(|_| admitting(estimate) == 0).unwrap_or_else(|| cause(estimate))
}

fn admitting(estimate: &Estimate<'_>) -> usize {
    estimate.slots.iter().filter(|slot| slot.obstacle.is_none()).count()
}

fn cause(estimate: &Estimate<'_>) -> String {
    let room = &estimate.room;
    let tightest = room
        .divisions
        .iter()
        .min_by_key(|division| (!division.skew_binds && division.spread.is_some(), division.total()));
    match tightest {
        _ if admitting(estimate) == 0 => "no node admits them".to_owned(),
        _ if room.total == room.on_nodes => on_nodes(estimate),
        Some(division) if room.total < room.with_volumes => match division.max_skew() {
            Some(skew) => uneven(division, skew, estimate),
            None => one_each(&division.rule.topology_key, division.domains.len() as u64),
        },
        _ => "their bound volumes tie them to nodes without room for them all".to_owned(),
    }
}

/// By the commonest limit.
fn on_nodes(estimate: &Estimate<'_>) -> String {
    let limits = tally(estimate.slots.iter().filter_map(|slot| slot.limit), |left, right| left == right);
    let problem = estimate.problem;
    let room = estimate.room.total.saturating_add(problem.neighbours.placed.len() as u64);
    let cause = match limits.first().map(|&(limit, _)| limit) {
        Some(Limit::AntiAffinity(key)) => one_each(key, room),
        Some(Limit::HostPort(port)) => {
            format!("the host port {port} allows one per node, and finds {}", counted(room, "node"))
        }
        Some(Limit::Resource(name)) => match problem.pod.demand().requests.get(name) {
            Some(each) => format!("each requests {each} of {}, so the nodes have room for {room}", Quoted(name)),
            None => format!("the nodes take only {}", counted(room, "pod")),
        },
        None => format!("the nodes have room for {room}"),
    };
    let is_capped = problem.pools.iter().any(|pool| pool.max_nodes.is_some() && pool.suits(problem.pod));
    if is_capped { cause + " within maxNodes" } else { cause }
}

fn one_each(key: &str, domains: u64) -> String {
    let noun = noun(key);
    format!("required anti-affinity on {} allows one per {noun}, and finds {}", Quoted(key), counted(domains, noun))
}

fn uneven(division: &Division<'_>, skew: u64, estimate: &Estimate<'_>) -> String {
    let (key, domains) = (&division.rule.topology_key, division.domains.len() as u64);
    let (rule, noun) = (format!("hard spread on {} with maxSkew {skew}", Quoted(key)), noun(key));
    if division.missing_domains() > 0 {
        return format!(
            "{rule} and minDomains {} finds {}",
            domains + division.missing_domains(),
            counted(domains, noun)
        );
    }
    let (name, most) = division.lowest().map_or(("", 0), |(domain, most)| (domain.name.unwrap_or_default(), most));
    let volumes = if estimate.problem.pinned.is_empty() { "" } else { " with the volumes where they are" };
    match most {
        0 => format!("{rule} counts {noun} {}, which can take none{volumes}", Quoted(name)),
        _ => format!("{rule} is held back by {noun} {}, which can take {most}{volumes}", Quoted(name)),
    }
}

fn describe(mend: &Mend, estimate: &Estimate<'_>) -> String {
    let place = |key: &str| {
        let added = |change: &Change| matches!(change, Change::AddSpread(it) if it.topology_key == key && it.when_unsatisfiable == "DoNotSchedule");
        setting(estimate, added).map_or_else(|| format!("its constraint on {}", Quoted(key)), str::to_owned)
    };
    match mend {
        Mend::HonorTaints { topology_key } => format!("nodeTaintsPolicy: Honor in {}", place(topology_key)),
        Mend::HonorNodeAffinity { topology_key } => format!("nodeAffinityPolicy: Honor in {}", place(topology_key)),
        Mend::DropMinDomains { topology_key } => format!("no minDomains in {}", place(topology_key)),
        Mend::RaiseMaxNodes { pool, to } => format!("maxNodes: {to} for the pool {}", Quoted(pool)),
        Mend::AddNodes { nodes, topology_key } => new_nodes(nodes, topology_key.as_deref()),
    }
}

fn new_nodes(nodes: &[NewNode], key: Option<&str>) -> String {
    let groups = tally(nodes.iter(), |left, right| left == right);
    let groups = groups.into_iter().map(|(NewNode { like, domain }, count)| match (key.map(noun), domain) {
        (Some(noun), None) => format!("{} with a node like {}", counted(count, &format!("more {noun}")), Quoted(like)),
        (Some(noun), Some(name)) => {
            format!("{} like {} in {noun} {}", counted(count, "more node"), Quoted(like), Quoted(name))
        }
        (None, _) => format!("{} like {}", counted(count, "more node"), Quoted(like)),
    });
    groups.collect::<Vec<_>>().join(" and ")
}

fn noun(key: &str) -> &'static str {
    match key {
        HOSTNAME => "node",
        _ if key.ends_with("zone") => "zone",
        _ => "domain",
    }
}

/// The commonest reasons first.
pub fn ruled_out(estimate: &Estimate<'_>) -> Option<String> {
    let existing = estimate.slots.iter().filter(|slot| slot.growth.is_none());
    let groups = tally(existing.filter_map(|slot| slot.obstacle), read_alike);
    let reasons = examples(groups.iter().map(|(obstacle, count)| format!("{count} {}", reason(*obstacle, estimate))));
    let no_pool = !estimate.problem.pools.is_empty()
        && estimate.slots.iter().all(|it| it.growth.is_none() || it.obstacle.is_some());
    let pools = if no_pool { "; no autoscaler pool can add one that suits" } else { "" };
    let all = counted(estimate.problem.nodes.len() as u64, "node");
    (!groups.is_empty()).then(|| format!("Ruled out of {all}: {reasons}{pools}"))
}

fn read_alike(left: Obstacle<'_>, right: Obstacle<'_>) -> bool {
    use Obstacle::{Affinity, Cordon, OthersTerm, OwnTerm, Selection, Taint, TooSmall, Unlabelled};
    match (left, right) {
        (Selection(left), Selection(right)) => left == right,
        (Taint(left), Taint(right)) => left.key == right.key,
        (Unlabelled(left), Unlabelled(right)) | (TooSmall(left), TooSmall(right)) => left == right,
        (OwnTerm(left), OwnTerm(right)) | (Affinity(left), Affinity(right)) => std::ptr::eq(left, right),
        (Cordon, Cordon) | (OthersTerm(_), OthersTerm(_)) => true,
        _ => false,
    }
}

/// The first of each group of alike items, with the group's size. The largest come first.
fn tally<T: Copy>(items: impl Iterator<Item = T>, alike: fn(T, T) -> bool) -> Vec<(T, u64)> {
    let mut groups: Vec<(T, u64)> = Vec::new();
    for item in items {
        match groups.iter().position(|&(first, _)| alike(first, item)) {
            Some(index) => {
                let (size, larger) = (groups[index].1, groups.partition_point(|it| it.1 > groups[index].1));
                groups[index].1 = size + 1;
                groups.swap(larger, index);
            }
            None if groups.len() < MOST_GROUPS => groups.push((item, 1)),
            None => {}
        }
    }
    groups
}

/// Completes "3 nodes are ruled out …".
pub fn reason(obstacle: Obstacle<'_>, estimate: &Estimate<'_>) -> String {
    let pod = estimate.problem.pod;
    let from =
        |added: &dyn Fn(&Change) -> bool| setting(estimate, added).map(|it| format!(" from {it}")).unwrap_or_default();
    let selector = |term: &AffinityTerm| Quoted(term.rule.selector.clone().unwrap_or_default());
    match obstacle {
        Obstacle::Selection(mismatch) => {
            let added = |it: &Change| matches!(it, Change::RequireNodes { requirement, .. } if mismatch == Mismatch::Requirement(requirement));
            format!("by node selection {}{}", Quoted(mismatch), from(&added))
        }
        Obstacle::Taint(taint) => format!("by the taint {}", Quoted(&*taint.key)),
        Obstacle::Cordon => "cordoned".to_owned(),
        Obstacle::Unlabelled(key) => format!("without the hard spread key {}", Quoted(key)),
        Obstacle::TooSmall(name) => {
            format!(
                "with less than the {} of {} that it requests",
                pod.demand().requests.get(name).copied().unwrap_or_default(),
                Quoted(name)
            )
        }
        Obstacle::OwnTerm(own) => {
            let added = |it: &Change| matches!(it, Change::AddAntiAffinity { term, weight } if AffinityTerm::new(term.clone(), *weight, &pod.labels, pod.namespace) == *own);
            format!("by anti-affinity to {}{}", selector(own), from(&added))
        }
        Obstacle::OthersTerm(name) => format!("by the anti-affinity of pods such as {}", Quoted(name)),
        Obstacle::Affinity(term) => format!("by affinity to {}", selector(term)),
    }
}

/// The setting that made the policy add a rule.
fn setting<'a>(estimate: &Estimate<'a>, is_it: impl Fn(&Change) -> bool) -> Option<&'a str> {
    estimate.problem.edits.iter().find(|edit| is_it(&edit.change)).map(|edit| &*edit.setting)
}
