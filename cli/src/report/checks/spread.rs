//! Replicas that share a zone or a node, where they could be further apart.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use pod_placement_core::capacity::fit::Horizon;
use pod_placement_core::kubernetes::names::{HOSTNAME, TEMPLATE_HASHES};
use pod_placement_core::message::Quoted;

use super::Case;
use crate::report::model::{Code, Finding, Mend};
use crate::report::reach::Reach;
use crate::report::workload::Replica;

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Zone,
    Node,
}

/// A replica, the zone or node that it is in, and where else it could be.
#[derive(Clone)]
pub struct Seat<'a> {
    pub replica: &'a Replica<'a>,
    pub domain: &'a str,
    reach: Arc<Reach>,
}

pub struct Seating<'a> {
    case: &'a Case<'a>,
    level: Level,
    pub seats: Vec<Seat<'a>>,
}

pub fn check(case: &Case<'_>) -> Result<Vec<Finding>> {
    let (layout, zones) = (case.layout, case.survey.zones.len().max(1));
    let (in_zone, on_node) = (layout.replicas - layout.left_after_zone, layout.replicas - layout.left_after_node);
    let finding = |level| Seating::new(case, level)?.map_or(Ok(None), |seating| seating.finding());
    let is_zone_crowded = is_too_many(in_zone, layout.replicas.div_ceil(zones), layout.replicas);
    let by_zone = if is_zone_crowded { finding(Level::Zone)? } else { None };
    let by_node = if 2 * on_node > layout.replicas { finding(Level::Node)? } else { None };
    // Where one mend serves for both, the worse speaks for both.
    Ok(match (by_node, by_zone) {
        (Some(node), Some(zone)) if node.mend.command == zone.mend.command => {
            vec![if node.code < zone.code { node } else { zone }]
        }
        (node, zone) => node.into_iter().chain(zone).collect(),
    })
}

/// One replica too many among dozens is not worth an alarm.
fn is_too_many(most: usize, best: usize, replicas: usize) -> bool {
    10 * most.saturating_sub(best) > replicas
}

impl<'a> Seating<'a> {
    /// None where the author prefers the replicas to be together.
    pub fn new(case: &'a Case<'a>, level: Level) -> Result<Option<Self>> {
        let (survey, mut seating) = (case.survey, Self { case, level, seats: Vec::new() });
        let (first, key) = (case.workload.replicas[0].pod()?, seating.key());
        let is_together_on = |key| first.affinity.preferred.iter().any(|term| term.rule.selects_self_on(key));
        if first.nodes.prefers_on(key) || is_together_on(key) || is_together_on(HOSTNAME) {
            return Ok(None);
        }
        for &replica in &case.workload.replicas {
            let domain = survey.site.node_of(&replica.resident.pod).and_then(|node| match level {
                Level::Zone => node.labels.get(key),
                Level::Node => Some(&*node.name),
            });
            if let Some(domain) = domain {
                let reach = Reach::of(case.renewed(replica)?, &survey.volumes(replica).mounts, survey);
                seating.seats.push(Seat { replica, domain, reach });
            }
        }
        Ok(Some(seating))
    }

    /// Whether they could be clearly better spread.
    pub fn is_crowded(&self, horizon: Horizon) -> bool {
        is_too_many(self.fullest().1, self.best(horizon), self.seats.len())
    }

    pub fn fullest(&self) -> (&'a str, usize) {
        self.counts().into_iter().rev().max_by_key(|&(_, count)| count).unwrap_or_default()
    }

    fn key(&self) -> &'a str {
        if self.level == Level::Zone { &self.case.survey.material.zone_key } else { HOSTNAME }
    }

    fn counts(&self) -> BTreeMap<&'a str, usize> {
        let mut counts = BTreeMap::new();
        self.seats.iter().for_each(|seat| *counts.entry(seat.domain).or_default() += 1);
        counts
    }

    fn choices(&self, seat: &Seat<'a>, horizon: Horizon) -> Vec<&'a str> {
        let (survey, places) = (self.case.survey, seat.reach.within(horizon));
        let others: Vec<_> = match self.level {
            Level::Zone => places.zones.iter().map(|&zone| survey.zones[zone]).collect(),
            Level::Node => places.nodes.iter().map(|&node| &*survey.site.nodes[node].name).collect(),
        };
        [seat.domain].into_iter().chain(others.into_iter().filter(|other| *other != seat.domain)).collect()
    }

    /// The most in one domain, if each replica took the emptiest, those with the least choice first.
    fn best(&self, horizon: Horizon) -> usize {
        let mut choices: Vec<_> = self.seats.iter().map(|seat| self.choices(seat, horizon)).collect();
        choices.sort_by_key(Vec::len);
        let mut counts = BTreeMap::new();
        for domains in choices {
            let emptiest = domains.into_iter().min_by_key(|domain| counts.get(domain).copied().unwrap_or(0));
            emptiest.into_iter().for_each(|domain| *counts.entry(domain).or_insert(0) += 1);
        }
        counts.into_values().max().unwrap_or(0)
    }

    fn finding(&self) -> Result<Option<Finding>> {
        if !self.is_crowded(Horizon::Rules) {
            return Ok(None);
        }
        let ((domain, count), replicas) = (self.fullest(), self.case.layout.replicas);
        let (all, place) = match self.level {
            Level::Zone => (Code::OneZone, format!("in the zone {}", Quoted(domain))),
            Level::Node => (Code::OneNode, format!("on the node {}", Quoted(domain))),
        };
        let (code, message) = if count == replicas {
            (all, format!("its {replicas} replicas are all {place}"))
        } else {
            (
                Code::Uneven,
                format!("{count} of {replicas} replicas are {place}, where {} would do", self.best(Horizon::Rules)),
            )
        };
        Ok(Some(Finding { code, message, mend: self.mend()? }))
    }

    fn mend(&self) -> Result<Mend> {
        let elsewhere = if self.level == Level::Zone { "in another zone" } else { "on another node" };
        if !self.is_crowded(Horizon::Volumes) {
            return Ok(Mend::by_hand(format!(
                "a restart will not help, since their volumes hold them there; give a replica a new volume {elsewhere}"
            )));
        }
        if !self.is_crowded(Horizon::Room) {
            return Ok(Mend::by_hand(format!(
                "a restart will not help until there is room {elsewhere}; add, uncordon or repair a node"
            )));
        }
        let mut mend = self.by_new_pods()?;
        if self.seats.iter().any(|seat| !self.case.survey.volumes(seat.replica).unknown.is_empty()) {
            mend.advice += ". That will not help if their volumes hold them there, which could not be read";
        }
        Ok(mend)
    }

    fn by_new_pods(&self) -> Result<Mend> {
        let (case, surplus, so_that) = (self.case, self.surplus(), "so that the new pods are spread");
        // New pods in other zones are on other nodes too.
        let has_other_zones = self.seats.iter().any(|seat| seat.reach.within(Horizon::Room).zones.len() > 1);
        let spreads = |key: &str| key == self.key() || (has_other_zones && key == case.survey.material.zone_key);
        let running = self.seats[0].replica.pod()?;
        let rules: Vec<_> =
            running.separating_rules().filter(|it| it.selects_self && spreads(&it.topology_key)).collect();
        let will_spread = case.prospects.as_ref().map(|it| it.spread_keys.iter().any(|key| spreads(key)));
        // In a rollout, a rule that counts the old pods too drives all the new ones away from them.
        let counts_old_pods =
            case.workload.id.kind == "Deployment" && rules.iter().any(|rule| !rule.reads_value_of(&TEMPLATE_HASHES));
        Ok(match will_spread {
            Some(false) => Mend::by_hand(format!(
                "no rule spreads them, and these settings add none; add a spread constraint on {}",
                Quoted(self.key())
            )),
            None if rules.is_empty() => {
                let mend = case.renew(&surplus, so_that);
                Mend { advice: format!("no rule spreads them; turn on highAvailability, then {}", mend.advice), ..mend }
            }
            _ if counts_old_pods => case.replace(&surplus, so_that),
            _ => case.renew(&surplus, so_that),
        })
    }

    /// The replicas that must move, and can.
    fn surplus(&self) -> Vec<&'a Replica<'a>> {
        let (best, mut counts) = (self.best(Horizon::Room), self.counts());
        let movable = self.seats.iter().rev().filter(|seat| self.choices(seat, Horizon::Room).len() > 1);
        let must_move = |seat: &&Seat<'a>| {
            let count = counts.entry(seat.domain).or_default();
            *count -= 1;
            *count >= best
        };
        movable.filter(must_move).map(|seat| seat.replica).collect()
    }
}
