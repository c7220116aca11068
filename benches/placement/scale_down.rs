//! How well a Deployment is spread after it has grown and shrunk. `TRIALS` sets the number of trials of each story.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use pod_placement_cluster_tests::ControlPlane;
use pod_placement_e2e::count_from;
use pod_placement_model::Dice;

use crate::chart::Panel;
use crate::contender::Contender;
use crate::layout::Layout;
use crate::story::Story;
use crate::table::Table;
use crate::trials::{Case, Trials};
use crate::yardstick::Spread;

const CONTENDERS: [Contender; 3] = [Contender::NoPolicy, Contender::WithoutKeepSpread, Contender::HighAvailability];
/// The number of nodes in each zone.
type Zones = &'static [usize];
const NO_ZONES: Zones = &[10];
const TWO_ZONES: Zones = &[5, 5];
const THREE_ZONES: Zones = &[4, 3, 3];
const FOUR_ZONES: Zones = &[3, 3, 2, 2];
/// These end at each of these sizes in turn.
const HARDER: [Story; 2] = [Story::Drain, Story::Upgrade];
const ANY_SIZE: RangeInclusive<usize> = 2..=8;

struct Autoscaled {
    layout: Layout,
    zones: Zones,
    story: Story,
    usual: usize,
    peak: usize,
    /// The size that it ends at, where that need not be its usual one.
    any_size: Option<usize>,
}

pub async fn report() -> Result<Panel> {
    let rounds = count_from("TRIALS", 30) as usize;
    // Each round has every story in three zones, one story without zones, and one in two or four.
    let extras = Story::USUAL.into_iter().cycle().zip([TWO_ZONES, FOUR_ZONES].into_iter().cycle());
    let plans = extras.take(rounds).flat_map(|(extra, zones)| {
        Story::USUAL.map(|story| (story, THREE_ZONES)).into_iter().chain([(extra, NO_ZONES), (extra, zones)])
    });
    let mut cases: Vec<_> = plans.zip(0..).map(|((story, zones), seed)| Autoscaled::draw(seed, story, zones)).collect();
    let harder = HARDER.into_iter().cycle().take(rounds).zip(cases.len() as u64..);
    cases.extend(harder.zip(ANY_SIZE.cycle()).map(|((story, seed), size)| Autoscaled {
        any_size: Some(size),
        ..Autoscaled::draw(seed, story, THREE_ZONES)
    }));
    let trials = Trials::run(&cases, &CONTENDERS).await?;
    let share = |contender, zones: Zones, story: Option<Story>, test: fn(&Spread) -> bool| {
        let counts = |case: &Autoscaled| {
            case.any_size.is_none() && case.zones == zones && story.is_none_or(|story| story == case.story)
        };
        trials.share(contender, |case, spread| counts(case).then(|| test(spread)))
    };
    let by_story = |title, test| {
        let table = Table::start(title, &CONTENDERS);
        table.headline(|contender| share(contender, THREE_ZONES, None, test));
        for story in Story::USUAL {
            table.row(story.name(), |contender| share(contender, THREE_ZONES, Some(story), test));
        }
    };
    by_story("Even over three zones", Spread::is_even_over_zones);
    by_story("No two replicas on a node", Spread::is_even_over_nodes);

    let table = Table::start("Over all five stories", &CONTENDERS);
    let row = |name, zones, test| table.row(name, |contender| share(contender, zones, None, test));
    row("Three zones: every replica in one of them", THREE_ZONES, Spread::is_in_one_zone);
    row("Two zones: even", TWO_ZONES, Spread::is_even_over_zones);
    row("Four zones: even", FOUR_ZONES, Spread::is_even_over_zones);
    row("No zones: no two replicas on a node", NO_ZONES, Spread::is_even_over_nodes);

    let table = Table::start("Shrunk to any size", &CONTENDERS);
    for story in HARDER {
        let row = |measure, test: fn(&Spread) -> bool| {
            let counts = |case: &Autoscaled| case.any_size.is_some() && case.story == story;
            let share = |contender| trials.share(contender, |case, spread| counts(case).then(|| test(spread)));
            table.row(&format!("{}: {measure}", story.name()), share);
        };
        row("even over zones", Spread::is_even_over_zones);
        row("no two on a node", Spread::is_even_over_nodes);
    }

    let overall = |contender| share(contender, THREE_ZONES, None, Spread::is_even_over_zones);
    Ok(Panel::new("After scale-down: still even over zones", &CONTENDERS, overall))
}

impl Autoscaled {
    fn draw(seed: u64, story: Story, zones: Zones) -> Self {
        Dice::seeded(seed, |dice| Self {
            zones,
            story,
            usual: dice.pick(if zones.len().is_multiple_of(2) { &[4, 6] } else { &[3, 6] }),
            peak: dice.between(9, 15),
            any_size: None,
            layout: Layout::draw(dice, format!("c{seed}"), zones),
        })
    }
}

impl Case for Autoscaled {
    type Outcome = Spread;

    /// More would measure how the policy copes with a starved machine, which is for `binding` to show.
    const AT_ONCE: usize = 4;

    fn layout(&self) -> &Layout {
        &self.layout
    }

    async fn run(&self, cluster: &ControlPlane, contender: Contender) -> Result<Spread> {
        let workload = self.layout.app(contender, "web:1").replicas("Deployment", self.usual);
        let placed = self.story.play(cluster, &workload, self.peak, self.any_size.unwrap_or(self.usual)).await?;
        ensure!(placed.pending() == 0, "{} has a Pending pod", self.layout.name());
        cluster.remove(&workload).await?;
        Ok(self.layout.spread(&placed))
    }
}
