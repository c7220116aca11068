//! How well a new workload is spread. `CLUSTERS` sets the number of random clusters.

use anyhow::Result;
use pod_placement_cluster_tests::{ControlPlane, Placement};
use pod_placement_e2e::count_from;
use pod_placement_model::Dice;
use pod_placement_model::meaning::{HOSTNAME, PREFERRED};
use serde_json::{Value, json};

use crate::chart::Panel;
use crate::contender::Contender;
use crate::layout::{CACHED_IMAGES, FAVOURED, Layout};
use crate::table::Table;
use crate::trials::{Case, Trials};

const CONTENDERS: [Contender; 3] = [Contender::NoPolicy, Contender::Light, Contender::HighAvailability];

#[derive(Clone, Copy, PartialEq)]
enum Zones {
    None,
    Equal,
    Unequal,
}

/// What the pod's author wrote about placement.
#[derive(Clone, Copy, PartialEq)]
enum OwnRule {
    None,
    WeakHostnameTerm,
    NodePreference,
}

struct NewWorkload {
    layout: Layout,
    zones: Zones,
    own_rule: OwnRule,
    cached_image: Option<&'static str>,
    kind: &'static str,
    replicas: usize,
}

struct Outcome {
    ideal: bool,
    ideal_after_rollout: Option<bool>,
    on_favoured_nodes: bool,
    pending: bool,
}

pub async fn report() -> Result<Panel> {
    let cases: Vec<_> = (0..count_from("CLUSTERS", 240)).map(NewWorkload::draw).collect();
    let trials = Trials::run(&cases, &CONTENDERS).await?;
    // An author who prefers some nodes has asked for something other than the ideal spread.
    let ideal = |contender, class: &dyn Fn(&NewWorkload) -> bool| {
        trials.share(contender, |case, outcome| (!case.prefers_nodes() && class(case)).then_some(outcome.ideal))
    };
    let overall = |contender| ideal(contender, &|_| true);

    let table = Table::start("As good as the ideal placer", &CONTENDERS);
    table.headline(overall);
    let class = |name, class: &dyn Fn(&NewWorkload) -> bool| table.row(name, |contender| ideal(contender, class));
    class("No zones", &|case| case.zones == Zones::None);
    class("Equal zones", &|case| case.zones == Zones::Equal);
    class("1 to 8 nodes a zone", &|case| case.zones == Zones::Unequal);
    class("Image on no node", &|case| case.cached_image.is_none());
    class("Image cached on some nodes", &|case| case.cached_image.is_some());
    class("Pod with no rule of its own", &|case| case.own_rule == OwnRule::None);
    class("Pod with a weight-1 hostname term", &|case| case.own_rule == OwnRule::WeakHostnameTerm);
    table.row("After a rollout", |contender| trials.share(contender, |_, outcome| outcome.ideal_after_rollout));
    table.row("Workloads with a Pending pod", |contender| trials.share(contender, |_, outcome| Some(outcome.pending)));

    let table = Table::start("Pod with a node preference", &CONTENDERS);
    let measure = |name, test: fn(&Outcome) -> bool| {
        table.row(name, |contender| {
            trials.share(contender, |case, outcome| case.prefers_nodes().then(|| test(outcome)))
        });
    };
    measure("Every replica on a preferred node", |outcome| outcome.on_favoured_nodes);
    measure("As good as the ideal placer", |outcome| outcome.ideal);

    let charted = [Contender::NoPolicy, Contender::HighAvailability];
    Ok(Panel::new("When created: spread as well as by the ideal placer", &charted, overall))
}

impl NewWorkload {
    /// Every 24 seeds hold each combination of classes, with unequal zones twice.
    fn draw(seed: u64) -> Self {
        let zones = [Zones::None, Zones::Equal, Zones::Unequal, Zones::Unequal][seed as usize % 4];
        let own_rule = [OwnRule::None, OwnRule::WeakHostnameTerm, OwnRule::NodePreference][seed as usize / 4 % 3];
        Dice::seeded(seed, |dice| {
            let zone_sizes = match zones {
                Zones::None => vec![dice.between(3, 12)],
                Zones::Equal => vec![dice.between(1, 4); dice.between(2, 4)],
                Zones::Unequal => (0..dice.between(2, 4)).map(|_| dice.between(1, 8)).collect(),
            };
            Self {
                zones,
                own_rule,
                cached_image: (seed / 12 % 2 == 1).then(|| dice.pick(&CACHED_IMAGES).0),
                kind: dice.pick(&["Deployment", "StatefulSet"]),
                replicas: dice.between(2, 20),
                layout: Layout::draw(dice, format!("c{seed}"), &zone_sizes),
            }
        })
    }

    fn prefers_nodes(&self) -> bool {
        self.own_rule == OwnRule::NodePreference
    }

    fn affinity(&self) -> Value {
        match self.own_rule {
            OwnRule::None => Value::Null,
            OwnRule::WeakHostnameTerm => {
                let peers = json!({"matchLabels": {"app": self.layout.name()}});
                let term = json!({"topologyKey": HOSTNAME, "labelSelector": peers});
                json!({"podAntiAffinity": {PREFERRED: [{"weight": 1, "podAffinityTerm": term}]}})
            }
            OwnRule::NodePreference => {
                let preference = json!({"matchExpressions": [{"key": FAVOURED, "operator": "Exists"}]});
                json!({"nodeAffinity": {PREFERRED: [{"weight": 100, "preference": preference}]}})
            }
        }
    }

    fn is_ideal(&self, placed: &Placement) -> bool {
        placed.pending() == 0 && self.layout.spread(placed).is_ideal()
    }
}

impl Case for NewWorkload {
    type Outcome = Outcome;

    fn layout(&self) -> &Layout {
        &self.layout
    }

    async fn run(&self, cluster: &ControlPlane, contender: Contender) -> Result<Outcome> {
        let app = self.layout.app(contender, self.cached_image.unwrap_or("web:1"));
        let workload = app.spec(json!({"affinity": self.affinity()})).replicas(self.kind, self.replicas);
        let placed = cluster.run(&workload).await?;
        // A rollout takes longer than all the rest, and no node has its image.
        let rolled = match !self.prefers_nodes() && self.cached_image.is_none() {
            true => Some(cluster.roll_out(&workload, "web:2").await?),
            false => None,
        };
        cluster.remove(&workload).await?;
        Ok(Outcome {
            ideal: self.is_ideal(&placed),
            ideal_after_rollout: rolled.as_ref().map(|rolled| self.is_ideal(rolled)),
            on_favoured_nodes: placed.nodes().iter().all(|node| self.layout.is_favoured(node)),
            pending: rolled.iter().chain([&placed]).any(|each| each.pending() > 0),
        })
    }
}
