//! Small clusters and workloads that often do not fit, and a plain model of how Kubernetes runs them.

mod controllers;
mod scheduler;
mod surroundings;
mod workload;

pub use controllers::Simulation;
pub use surroundings::Pool;
pub use workload::{image_of, replicas_of, revised};

use serde_json::{Value, json};

use crate::Dice;
use crate::generate::pruned;

/// A cluster, and a request to run the workload `web` on it.
pub struct Scenario {
    /// Its namespace, which also starts the names of its nodes and volumes.
    pub name: String,
    /// Node objects.
    pub nodes: Vec<Value>,
    /// Other workloads' bound Pods, and the workload's claims and volumes.
    pub others: Vec<Value>,
    /// What an autoscaler may add.
    pub pool: Option<Pool>,
    /// The workload as it already runs, if the request is an update.
    pub before: Option<Value>,
    /// A Deployment or a StatefulSet.
    pub workload: Value,
}

impl Scenario {
    /// The same dice give the same scenario.
    pub fn draw(dice: &mut Dice<'_>, name: &str) -> Self {
        let zones = dice.between(1, 3);
        let nodes = surroundings::nodes(dice, name, zones);
        let mut others = surroundings::guests(dice, name, &nodes);
        let (mut before, mut workload, mut pool) = (None, workload::deployment(dice, name), None);
        match dice.between(1, 10) {
            1..=3 => {}
            4 | 5 => {
                workload = workload::stateful_set(&workload);
                others.extend(surroundings::volumes(dice, &workload, &nodes, zones));
                before = dice.one_in(4).then(|| workload::smaller(dice, &workload));
            }
            6 => pool = Some(Pool::draw(dice, name, zones)),
            7 => before = Some(workload::smaller(dice, &workload)),
            _ => {
                workload["spec"]["replicas"] = dice.between(1, nodes.len().min(4)).into();
                before = Some(workload::earlier(dice, &workload));
            }
        }
        Self { name: name.to_owned(), nodes, others, pool, before, workload }
    }

    /// Whether the request changes the template.
    pub fn is_rollout(&self) -> bool {
        self.before.as_ref().is_some_and(|before| before["spec"]["template"] != self.workload["spec"]["template"])
    }

    /// The policy's settings.
    pub fn settings(&self) -> Value {
        let autoscaler = self.pool.as_ref().map(|pool| json!({"pools": [pool.entry]}));
        pruned(json!({"capacity": "Warn", "autoscaler": autoscaler}))
    }
}
