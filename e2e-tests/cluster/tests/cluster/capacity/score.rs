//! Adds up the trials.

use std::collections::BTreeMap;

use anyhow::Result;

const MOST_UNDERCOUNTED_PERCENT: usize = 5;
/// The scheduler breaks ties at random, so a short run is judged as if it had this many.
const FEWEST_SHORTAGES: usize = 60;

/// Of a trial in which the policy said nothing false.
#[derive(Default)]
pub struct Outcome {
    /// None if there was no shortage.
    pub count_is_exact: Option<bool>,
    /// The kind of mend that was applied, and worked.
    pub mended: Option<String>,
    /// For a mend that was offered only as one to try.
    pub try_was_enough: Option<bool>,
    pub freed_a_deadlock: bool,
}

#[derive(Default)]
pub struct Score {
    clusters: usize,
    shortages: usize,
    /// The seeds of the shortages that were counted too low.
    undercounted: Vec<u64>,
    mends: BTreeMap<String, usize>,
    tries: Vec<bool>,
    deadlocks: usize,
    faults: Vec<String>,
}

impl Score {
    pub fn add(&mut self, seed: u64, outcome: Result<Outcome>) {
        self.clusters += 1;
        let outcome = outcome.unwrap_or_else(|fault| {
            self.faults.push(format!("seed {seed}: {fault:#}"));
            Outcome::default()
        });
        self.shortages += usize::from(outcome.count_is_exact.is_some());
        self.undercounted.extend((outcome.count_is_exact == Some(false)).then_some(seed));
        outcome.mended.into_iter().for_each(|kind| *self.mends.entry(kind).or_default() += 1);
        self.tries.extend(outcome.try_was_enough);
        self.deadlocks += usize::from(outcome.freed_a_deadlock);
    }

    pub fn check(self) {
        let Self { clusters, shortages, undercounted, mends, tries, deadlocks, faults } = self;
        let exact = shortages - undercounted.len();
        println!("{clusters} clusters: exact in {exact} of {shortages} shortages, and too low for {undercounted:?}");
        println!("mends that worked: {mends:?}; deadlocks met and freed: {deadlocks}");
        println!("mends to try that were enough: {} of {}", tries.iter().filter(|&&it| it).count(), tries.len());
        assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
        assert!(undercounted.len() * 100 <= shortages.max(FEWEST_SHORTAGES) * MOST_UNDERCOUNTED_PERCENT);
        assert!(shortages > 0 && !mends.is_empty() && deadlocks > 0, "too few clusters to try everything");
    }
}
