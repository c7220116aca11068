//! What a pod takes from its node: resources and host ports.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::Add;

use serde::Deserialize;

use super::Quantity;
use super::object::{Container, PodSpec};
use crate::json::Text;

/// Of the host ports that are compared between two pods.
const MOST_PORTS: usize = 64;

type Amounts = BTreeMap<String, Quantity>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Demand {
    /// As the scheduler sums them.
    pub requests: Amounts,
    pub host_ports: Vec<HostPort>,
    /// All requests and limits together, which is at least what the scheduler sums.
    mentioned: Amounts,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HostPort {
    number: u16,
    protocol: String,
    /// Empty for every address.
    address: String,
}

#[derive(Default, Deserialize)]
struct Resources {
    requests: Option<Amounts>,
    limits: Option<Amounts>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Port<'a> {
    container_port: Option<u16>,
    host_port: Option<u16>,
    #[serde(borrow, default)]
    protocol: Text<'a>,
    #[serde(borrow, default, rename = "hostIP")]
    host_ip: Text<'a>,
}

impl Demand {
    /// What cannot be read is left out. That earns a pod no toleration, and invents no shortage.
    pub(super) fn of(spec: &PodSpec<'_>) -> Self {
        let mut demand = Self::default();
        let (mut sidecars, mut starting) = (Amounts::new(), Amounts::new());
        for container in spec.init_containers.iter().flatten() {
            let mut requests = demand.note(container.resources.read_or_default());
            if &*container.restart_policy == "Always" {
                combine(&mut sidecars, requests, Quantity::add);
                demand.note_ports(container, spec);
            } else {
                // It runs beside the sidecars that started before it.
                for (name, amount) in &mut requests {
                    *amount = *amount + sidecars.get(name).copied().unwrap_or_default();
                }
                combine(&mut starting, requests, Quantity::max);
            }
        }
        let mut running = sidecars;
        for container in spec.containers.iter().flatten() {
            combine(&mut running, demand.note(container.resources.read_or_default()), Quantity::add);
            demand.note_ports(container, spec);
        }
        combine(&mut running, starting, Quantity::max);

        // A pod-level request replaces the containers'. A pod-level limit stands in only where they have none.
        let whole_pod: Resources = spec.resources.read_or_default();
        combine(&mut running, whole_pod.requests.clone().unwrap_or_default(), |_, own| own);
        combine(&mut running, demand.note(whole_pod), |requested, _| requested);
        combine(&mut running, spec.overhead.read_or_default::<Amounts>(), Quantity::add);
        for (name, amount) in running.into_iter().filter(|(_, amount)| amount.is_demanded()) {
            demand.requests.insert(name, amount);
        }
        demand
    }

    /// Whether the pod requests or limits more than zero of a resource, in an amount that really counts.
    pub fn asks_for(&self, resource: &str) -> bool {
        self.mentioned.get(resource).is_some_and(|amount| amount.is_demanded())
    }

    /// Whether only nodes with this resource, which a device plugin or an operator defines, can take the pod.
    pub fn needs_extended(&self, resource: &str) -> bool {
        let is_extended =
            resource.contains('/') && !resource.contains("kubernetes.io/") && !resource.starts_with("requests.");
        is_extended && self.requests.contains_key(resource)
    }

    /// Whether it fits wherever `other` does.
    pub fn is_within(&self, other: &Self) -> bool {
        self.requests.iter().all(|(name, amount)| other.requests.get(name) >= Some(amount))
            && other.host_ports.starts_with(&self.host_ports)
    }

    /// One of its host ports that it cannot have on a node with `other`.
    pub fn port_held_by(&self, other: &Self) -> Option<&HostPort> {
        let is_held = |port: &&HostPort| other.host_ports.iter().take(MOST_PORTS).any(|it| it.conflicts_with(port));
        self.host_ports.iter().take(MOST_PORTS).find(is_held)
    }

    /// Returns the requests, where a limit stands in for a missing one.
    fn note(&mut self, resources: Resources) -> Amounts {
        let (requests, mut limits) = (resources.requests.unwrap_or_default(), resources.limits.unwrap_or_default());
        combine(&mut self.mentioned, requests.clone(), Quantity::add);
        combine(&mut self.mentioned, limits.clone(), Quantity::add);
        combine(&mut limits, requests, |_, request| request);
        limits
    }

    fn note_ports(&mut self, container: &Container<'_>, spec: &PodSpec<'_>) {
        for port in container.ports.read_or_default::<Vec<Port<'_>>>() {
            let on_host_network = port.container_port.filter(|_| spec.host_network == Some(true));
            let Some(number) = port.host_port.filter(|&number| number > 0).or(on_host_network) else { continue };
            self.host_ports.push(HostPort {
                number,
                protocol: if port.protocol.is_empty() { "TCP" } else { &port.protocol }.to_owned(),
                address: if &*port.host_ip == "0.0.0.0" { "" } else { &port.host_ip }.to_owned(),
            });
        }
    }
}

fn combine(into: &mut Amounts, more: Amounts, by: fn(Quantity, Quantity) -> Quantity) {
    for (name, amount) in more {
        let combined = into.get(&name).map_or(amount, |&so_far| by(so_far, amount));
        into.insert(name, combined);
    }
}

impl HostPort {
    fn conflicts_with(&self, other: &Self) -> bool {
        (self.number, &self.protocol) == (other.number, &other.protocol)
            && (self.address.is_empty() || other.address.is_empty() || self.address == other.address)
    }
}

impl Display for HostPort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::with_pod;
    use rstest::rstest;

    #[rstest]
    #[case::containers_add_up(
        "containers: [{resources: {requests: {cpu: 1}}}, {resources: {limits: {cpu: 500m}}}]",
        "1500m"
    )]
    #[case::a_request_beats_its_limit("containers: [{resources: {requests: {cpu: 1}, limits: {cpu: 4}}}]", "1")]
    #[case::the_largest_init_container(
        "containers: [{resources: {requests: {cpu: 1}}}], initContainers: [{resources: {requests: {cpu: 3}}}, {resources: {requests: {cpu: 2}}}]",
        "3"
    )]
    #[case::sidecars_stay(
        "containers: [{resources: {requests: {cpu: 1}}}], initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 2}}}, {resources: {requests: {cpu: 4}}}]",
        "6"
    )]
    #[case::the_pods_own_request(
        "containers: [{resources: {requests: {cpu: 1}}}], resources: {requests: {cpu: 2}}",
        "2"
    )]
    #[case::the_pods_own_limit("resources: {limits: {cpu: 2}}", "2")]
    #[case::overhead("containers: [{resources: {requests: {cpu: 1}}}], overhead: {cpu: 250m}", "1250m")]
    fn sums_as_the_scheduler_does(#[case] spec: &str, #[case] cpu: &str) {
        with_pod(&format!("spec: {{{spec}}}"), |pod| assert_eq!(pod.demand().requests["cpu"].to_string(), cpu));
    }
}
