//! Lets the contenders take turns on the same clusters, and counts the outcomes.

use std::fmt;

use anyhow::Result;
use pod_placement_cluster_tests::ControlPlane;

use crate::contender::Contender;
use crate::layout::Layout;
use crate::setup::{AT_ONCE, fill, side_by_side, start};

/// More would save starts, but the scheduler looks at every node for every pod.
const CASES_PER_CONTROL_PLANE: usize = 72;

/// A cluster, and something to try on it.
pub trait Case {
    type Outcome;

    const AT_ONCE: usize = AT_ONCE;

    fn layout(&self) -> &Layout;

    /// Leaves the cluster as it found it.
    async fn run(&self, cluster: &ControlPlane, contender: Contender) -> Result<Self::Outcome>;
}

/// What came of each case under each contender.
pub struct Trials<'a, C: Case>(Vec<(Contender, &'a C, C::Outcome)>);

impl<'a, C: Case> Trials<'a, C> {
    pub async fn run(cases: &'a [C], contenders: &[Contender]) -> Result<Self> {
        let mut trials = Vec::new();
        for batch in cases.chunks(CASES_PER_CONTROL_PLANE) {
            let (cluster, _instances) = start(contenders).await?;
            fill(&cluster, batch.iter().flat_map(|case| case.layout().objects())).await?;
            let in_turn = async |case: &'a C| {
                let mut trials = Vec::new();
                for &contender in contenders {
                    trials.push((contender, case, case.run(&cluster, contender).await?));
                }
                Ok(trials)
            };
            trials.extend(side_by_side(C::AT_ONCE, batch.iter().map(in_turn)).await?.into_iter().flatten());
            eprintln!("{} of {} clusters", trials.len() / contenders.len(), cases.len());
        }
        Ok(Self(trials))
    }

    /// How often `test` holds for a contender. It gives `None` for a trial that does not count.
    pub fn share(&self, contender: Contender, test: impl Fn(&C, &C::Outcome) -> Option<bool>) -> Share {
        let own = self.0.iter().filter(|(each, ..)| *each == contender);
        let verdicts: Vec<_> = own.filter_map(|(_, case, outcome)| test(case, outcome)).collect();
        Share { hits: verdicts.iter().filter(|hit| **hit).count(), total: verdicts.len() }
    }
}

pub struct Share {
    hits: usize,
    total: usize,
}

impl Share {
    pub fn percent(&self) -> f64 {
        100.0 * self.hits as f64 / self.total.max(1) as f64
    }
}

impl fmt::Display for Share {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} of {}", self.hits, self.total)
    }
}
