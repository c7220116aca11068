//! One scenario: asks the policy, runs the workload, and then follows the policy's advice.

use anyhow::{Context, Result, bail, ensure};
use pod_placement_cli::request::text;
use pod_placement_core::Finding;
use pod_placement_core::capacity::{DEADLOCK, Mend, NewNode, Shortage};
use pod_placement_harness::Policy;
use pod_placement_model::meaning::HOSTNAME;
use pod_placement_model::shortage::{Scenario, image_of, replicas_of, revised};
use serde_json::{Value, json};

use super::ask;
use super::score::Outcome;

/// A cluster to run one workload on.
pub trait Stage {
    async fn add(&mut self, objects: &[Value]) -> Result<()>;
    /// Creates or updates the workload.
    async fn apply(&mut self, workload: &Value) -> Result<()>;
    /// Deletes the workload and its pods.
    async fn remove(&mut self) -> Result<()>;
    /// The workload's pods, once nothing more will change. It fails if they do not come to meet the goal.
    async fn settled(&mut self, workload: &Value, goal: fn(&Progress) -> bool) -> Result<Progress>;
}

/// How far a workload has come.
#[derive(Debug)]
pub struct Progress {
    /// The replicas that do not run on the current template, whether Pending or not yet made.
    pub missing: usize,
    /// Pods of earlier templates.
    pub old: usize,
    pub pods: Vec<Value>,
}

impl Progress {
    pub fn of(workload: &Value, pods: Vec<Value>) -> Self {
        let new = || pods.iter().filter(|pod| image_of(pod) == image_of(&workload["spec"]["template"]));
        let bound = new().filter(|pod| pod["spec"]["nodeName"].is_string()).count();
        Self { missing: replicas_of(workload).saturating_sub(bound), old: pods.len() - new().count(), pods }
    }

    pub fn is_done(&self) -> bool {
        self.missing + self.old == 0
    }

    pub fn require(self, goal: fn(&Self) -> bool) -> Result<Self> {
        ensure!(goal(&self), "{} replicas do not run, and {} old pods are left", self.missing, self.old);
        Ok(self)
    }
}

pub struct Trial<'a, S> {
    scenario: &'a Scenario,
    stage: &'a mut S,
    policy: &'a dyn Policy,
    /// With those that the pool has added.
    nodes: Vec<Value>,
    outcome: Outcome,
}

impl<'a, S: Stage> Trial<'a, S> {
    pub fn new(scenario: &'a Scenario, stage: &'a mut S, policy: &'a dyn Policy) -> Self {
        Self { scenario, stage, policy, nodes: scenario.nodes.clone(), outcome: Outcome::default() }
    }

    pub async fn run(mut self) -> Result<Outcome> {
        let Scenario { others, pool, before, workload, .. } = self.scenario;
        if let Some(pool) = pool {
            let most =
                pool.entry["maxNodes"].as_u64().map_or(self.nodes.len() + replicas_of(workload), |it| it as usize);
            self.nodes.extend(pool.grow_to(most, &self.nodes));
        }
        self.stage.add(&[&self.nodes[..], others].concat()).await?;
        let before = match before {
            Some(before) => Some(self.start(before).await?),
            None => None,
        };
        let findings = ask::findings(self.scenario, before.as_ref().map_or(&[], |it| &it.pods), self.policy)?;
        let said = || findings.iter().map(Finding::to_string).collect::<Vec<_>>().join(" | ");
        if let Err(fault) = self.judge(&findings).await {
            let old = before.map(|it| Vec::from_iter(it.pods.iter().map(|pod| pod["spec"]["nodeName"].clone())));
            let Scenario { name, before, .. } = self.scenario;
            let objects =
                json!({"nodes": self.nodes, "others": others, "before": before, "on": old, "workload": workload});
            println!("{name}: {objects}");
            return Err(fault.context(said()));
        }
        Ok(self.outcome)
    }

    async fn start(&mut self, workload: &Value) -> Result<Progress> {
        self.stage.apply(workload).await?;
        self.stage.settled(workload, |_| true).await
    }

    async fn judge(&mut self, findings: &[Finding]) -> Result<()> {
        let progress = self.start(&self.scenario.workload).await?;
        let shortage = findings.iter().find_map(|finding| finding.shortage.as_deref());
        let predicted = shortage.map_or(0, |shortage| shortage.pending as usize);
        ensure!(predicted <= progress.missing, "a false alarm: {} replicas do not run", progress.missing);
        // A rollout that stops part of the way has not made all its pods.
        if progress.missing > 0 && progress.old == 0 {
            self.outcome.count_is_exact = Some(predicted == progress.missing);
        }
        if let Some(Shortage { mend: Some(mend), mend_is_enough, .. }) = shortage {
            let workload = self.mend(mend).await?;
            if *mend_is_enough {
                self.stage.settled(&workload, Progress::is_done).await.context("the mend did not do")?;
                self.outcome.mended = Some(text(&json!(mend)["change"]).to_owned());
            } else {
                self.outcome.try_was_enough = Some(self.stage.settled(&workload, |_| true).await?.is_done());
            }
        }
        match findings.iter().find(|finding| finding.code == DEADLOCK) {
            Some(deadlock) if progress.missing == 0 || progress.old > 0 => self.free(deadlock, progress).await,
            _ => Ok(()),
        }
    }

    /// Returns the workload as it then is.
    async fn mend(&mut self, mend: &Mend) -> Result<Value> {
        let (key, field, value) = match mend {
            Mend::HonorTaints { topology_key } => (topology_key, "nodeTaintsPolicy", json!("Honor")),
            Mend::HonorNodeAffinity { topology_key } => (topology_key, "nodeAffinityPolicy", json!("Honor")),
            Mend::DropMinDomains { topology_key } => (topology_key, "minDomains", Value::Null),
            Mend::RaiseMaxNodes { to, .. } => {
                let pool = self.scenario.pool.as_ref().context("there is no pool")?;
                return self.add_nodes(pool.grow_to(*to as usize, &self.nodes)).await;
            }
            Mend::AddNodes { nodes, topology_key } => {
                let built =
                    nodes.iter().enumerate().map(|(index, new)| self.build(new, topology_key.as_deref(), index));
                return self.add_nodes(built.collect::<Result<_>>()?).await;
            }
        };
        let mut workload = revised(&self.scenario.workload);
        let constraints = workload["spec"]["template"]["spec"]["topologySpreadConstraints"].as_array_mut();
        let constraint = constraints.into_iter().flatten().find(|constraint| constraint["topologyKey"] == *key);
        constraint.context("there is no such constraint")?[field] = value;
        // As after a refusal, the mended manifest starts from nothing.
        self.stage.remove().await?;
        self.stage.apply(&workload).await?;
        Ok(workload)
    }

    async fn add_nodes(&mut self, nodes: Vec<Value>) -> Result<Value> {
        self.stage.add(&nodes).await?;
        Ok(self.scenario.workload.clone())
    }

    fn build(&self, new: &NewNode, key: Option<&str>, index: usize) -> Result<Value> {
        let like = self.nodes.iter().find(|node| text(&node["metadata"]["name"]) == new.like);
        let (mut node, name) =
            (like.context("there is no such node")?.clone(), format!("{}-new-{index}", self.scenario.name));
        let metadata = &mut node["metadata"];
        if let Some(key) = key {
            metadata["labels"][key] = new.domain.as_deref().unwrap_or(&name).into();
        }
        (metadata["labels"][HOSTNAME], metadata["name"]) = (json!(name), json!(name));
        Ok(node)
    }

    /// This rollout or the next must stop, and go on once the strategy is as the warning says.
    async fn free(&mut self, deadlock: &Finding, mut progress: Progress) -> Result<()> {
        let mut workload = self.scenario.workload.clone();
        if progress.is_done() {
            workload = revised(&workload);
            progress = self.start(&workload).await?;
        }
        ensure!(progress.old > 0, "the rollout did not deadlock");
        let strategy = &mut workload["spec"]["strategy"];
        let (_, advice) = deadlock.message.split_once("; set ").context("there is no advice")?;
        match advice.split_once(": ") {
            Some(("maxUnavailable", count)) => {
                strategy["rollingUpdate"]["maxUnavailable"] = json!(count.parse::<u32>()?)
            }
            Some(("type", name)) => *strategy = json!({"type": name}),
            _ => bail!("the advice is unknown"),
        }
        // Otherwise it is not known that all the replicas ever had room.
        let goal: fn(&Progress) -> bool =
            if advice == "maxUnavailable: 1" { Progress::is_done } else { |progress| progress.old == 0 };
        self.stage.apply(&workload).await?;
        self.stage.settled(&workload, goal).await.context("the rollout was not freed")?;
        self.outcome.freed_a_deadlock = true;
        Ok(())
    }
}
