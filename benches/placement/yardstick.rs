//! Judges a placement against an ideal placer, which takes one pod at a time to the emptiest zone and there to the
//! emptiest node. The scheduler can do no better, because it does not know how many pods will follow.

/// How many replicas each node has, by zone. A cluster without zones is one zone.
pub struct Spread(pub Vec<Vec<usize>>);

impl Spread {
    /// No zone has two replicas more than another.
    pub fn is_even_over_zones(&self) -> bool {
        self.zones().max() <= self.zones().min().map(|fewest| fewest + 1)
    }

    pub fn is_in_one_zone(&self) -> bool {
        self.zones().filter(|replicas| *replicas > 0).count() == 1
    }

    /// No node has more replicas than the ideal placer's fullest.
    pub fn is_even_over_nodes(&self) -> bool {
        self.fullest_node() <= self.ideal().fullest_node()
    }

    pub fn is_ideal(&self) -> bool {
        self.is_even_over_zones() && self.is_even_over_nodes()
    }

    fn zones(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|nodes| nodes.iter().sum())
    }

    fn fullest_node(&self) -> Option<usize> {
        self.0.iter().flatten().copied().max()
    }

    fn ideal(&self) -> Self {
        let mut zones: Vec<_> = self.0.iter().map(|nodes| vec![0; nodes.len()]).collect();
        for _ in 0..self.zones().sum() {
            let zone = zones.iter_mut().min_by_key(|nodes| (nodes.iter().sum::<usize>(), nodes.iter().copied().min()));
            if let Some(node) = zone.and_then(|nodes| nodes.iter_mut().min()) {
                *node += 1;
            }
        }
        Self(zones)
    }
}
