//! The scheduler's filters on one node: whether it admits the pod, and how many replicas it has room for.

use super::crowd::{ByName, Crowd, count};
use super::problem::Problem;
use super::room::{UNLIMITED, limits_replicas};
use crate::kubernetes::names::{HOSTNAME, UNSCHEDULABLE};
use crate::kubernetes::{AffinityTerm, Effect, HostPort, Mismatch, Node, Pod, Quantity, Taint, Toleration};

/// Why a node takes no replica.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle<'a> {
    Selection(Mismatch<'a>),
    Cordon,
    Taint(&'a Taint<'a>),
    /// Hard spread needs its key on the node, whichever pods it counts.
    Unlabelled(&'a str),
    /// Even empty, it has too little of this resource.
    TooSmall(&'a str),
    /// The pod's required anti-affinity, to a pod that is there.
    OwnTerm(&'a AffinityTerm),
    /// The required anti-affinity of the pod with this name.
    OthersTerm(&'a str),
    Affinity(&'a AffinityTerm),
}

/// What limits the replicas on a node that admits them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit<'a> {
    /// On this topology key.
    AntiAffinity(&'a str),
    HostPort(&'a HostPort),
    Resource(&'a str),
}

/// A node, or the nodes of one sort that a pool may add.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub node: &'a Node<'a>,
    pub obstacle: Option<Obstacle<'a>>,
    /// On each of its nodes, beside the replicas that are placed.
    pub room: u64,
    pub limit: Option<Limit<'a>>,
    /// The index of its pool, and how many nodes that may add.
    pub(super) growth: Option<(usize, u64)>,
    pub(super) selected: bool,
    pub(super) tolerated: bool,
    pub(super) labelled: bool,
}

impl Slot<'_> {
    pub(super) fn copies(&self) -> u64 {
        self.growth.map_or(1, |(_, spare)| spare)
    }

    pub(super) fn whole_room(&self) -> u64 {
        self.room.saturating_mul(self.copies())
    }
}

/// Which taints the pod is taken to tolerate.
#[derive(Clone, Copy, PartialEq)]
pub enum Tolerance {
    AsWritten,
    /// Also those that optional admission plugins would give it.
    WithPlugins,
    Everything,
}

pub struct Filter<'a> {
    pod: &'a Pod<'a>,
    tolerance: Tolerance,
    built_in: Vec<Toleration>,
    hard_spread_keys: Vec<&'a str>,
    one_per_node: bool,
    pub(super) crowd: Crowd<'a>,
    placed: ByName<'a>,
    occupants: ByName<'a>,
    /// A host port that the occupants hold.
    held_port: Option<&'a HostPort>,
    /// Each resource, with what a replica and what an occupant take of it.
    takes: Vec<(&'a str, Quantity, Quantity)>,
}

impl<'a> Filter<'a> {
    pub fn new(problem: &Problem<'a>, tolerance: Tolerance) -> Self {
        let (pod, neighbours) = (problem.pod, problem.neighbours);
        let mut built_in = pod.built_in_tolerations();
        built_in.retain(|each| tolerance != Tolerance::AsWritten || each.is_failover());
        let theirs = neighbours.occupants.map(|(_, demand)| demand);
        let their_request = |name| theirs.and_then(|it| it.requests.get(name).copied()).unwrap_or_default();
        let requests = pod.demand().requests.iter().map(|(name, &each)| (&**name, each, their_request(name)));
        Self {
            pod,
            tolerance,
            built_in,
            hard_spread_keys: pod
                .spread
                .iter()
                .filter(|it| it.rule.is_hard())
                .map(|it| &*it.rule.topology_key)
                .collect(),
            one_per_node: pod
                .anti_affinity
                .iter()
                .any(|it| limits_replicas(&it.rule) && it.rule.topology_key == HOSTNAME),
            crowd: Crowd::new(problem),
            placed: count(neighbours.placed.iter().copied()),
            occupants: count(neighbours.occupants.into_iter().flat_map(|(pods, _)| pods.iter().copied())),
            held_port: theirs.and_then(|theirs| pod.demand().port_held_by(theirs)),
            takes: requests.chain([("pods", Quantity::ONE, Quantity::ONE)]).collect(),
        }
    }

    pub fn slot<'n>(&self, node: &'n Node<'n>) -> Slot<'n>
    where
        'a: 'n,
    {
        let selection = self.pod.nodes.mismatch(node).map(Obstacle::Selection);
        let label = self.hard_spread_keys.iter().find(|key| !node.labels.has(key)).map(|key| Obstacle::Unlabelled(key));
        let mut slot = self.admit(node, selection, label);
        if slot.obstacle.is_none() {
            slot.obstacle = self.crowd.lacks_company(node);
            slot.room = if slot.obstacle.is_some() { 0 } else { slot.room };
        }
        slot
    }

    /// For a node that a pool would make to suit the pod's selection. It has only the labels that are known.
    pub fn future_slot<'n>(&self, node: &'n Node<'n>, growth: (usize, u64)) -> Slot<'n>
    where
        'a: 'n,
    {
        Slot { growth: Some(growth), ..self.admit(node, None, None) }
    }

    fn admit<'n>(&self, node: &'n Node<'n>, selection: Option<Obstacle<'n>>, label: Option<Obstacle<'n>>) -> Slot<'n>
    where
        'a: 'n,
    {
        let cordon = || Taint { key: UNSCHEDULABLE.into(), value: "".into(), effect: "NoSchedule".into() };
        let taint = match node.cordoned && !self.tolerates(&cordon()) {
            true => Some(Obstacle::Cordon),
            false => node.taints.iter().find(|taint| !self.tolerates(taint)).map(Obstacle::Taint),
        };
        let (mut obstacle, mut room, mut limit) = (selection.or(taint).or(label), 0, None);
        if obstacle.is_none() {
            let mut requests = self.pod.demand().requests.iter();
            let too_small = requests.find(|(name, amount)| node.has_of(name).is_some_and(|has| has < **amount));
            obstacle = too_small.map(|(name, _)| Obstacle::TooSmall(name)).or_else(|| self.crowd.repels(node));
        }
        if obstacle.is_none() {
            (room, limit) = self.room_on(node).map_or((UNLIMITED, None), |(room, limit)| (room, Some(limit)));
        }
        let [selected, tolerated, labelled] = [selection, taint, label].map(|it| it.is_none());
        Slot { node, obstacle, room, limit, growth: None, selected, tolerated, labelled }
    }

    fn tolerates(&self, taint: &Taint<'_>) -> bool {
        let by_resource =
            || *taint.effect == *Effect::NoSchedule.name() && self.pod.demand().needs_extended(&taint.key);
        self.tolerance == Tolerance::Everything
            || self.pod.tolerations.iter().chain(&self.built_in).any(|each| each.may_tolerate(taint))
            || (self.tolerance == Tolerance::WithPlugins && by_resource())
    }

    /// The tightest limit. Nothing but the workload's own pods is taken to be on the node.
    fn room_on(&self, node: &Node<'_>) -> Option<(u64, Limit<'a>)> {
        let on_node = |counts: &ByName<'_>| counts.get(&*node.name).map_or(0, |&count| count as u64);
        let (placed, occupants) = (on_node(&self.placed), on_node(&self.occupants));

        let apart = match self.crowd.full_on(node) {
            Some(key) => Some((0, Limit::AntiAffinity(key))),
            None => (self.one_per_node && node.labels.has(HOSTNAME)).then_some((1, Limit::AntiAffinity(HOSTNAME))),
        };
        let port = match self.held_port.filter(|_| occupants > 0) {
            Some(port) => Some((0, Limit::HostPort(port))),
            None => self.pod.demand().host_ports.first().map(|port| (u64::from(placed == 0), Limit::HostPort(port))),
        };
        let resources = self.takes.iter().filter_map(|&(name, each, theirs)| {
            let room = node.has_of(name)?.less(theirs.times(occupants)).holds(each).saturating_sub(placed);
            Some((room, Limit::Resource(name)))
        });
        apart.into_iter().chain(port).chain(resources).min_by_key(|&(room, _)| room)
    }
}
