//! The model as a stage. It has always settled by the time that a call returns.

use anyhow::Result;
use pod_placement_model::shortage::Simulation;
use serde_json::Value;

use super::trial::{Progress, Stage};

impl Stage for Simulation {
    async fn add(&mut self, objects: &[Value]) -> Result<()> {
        Simulation::add(self, objects);
        Ok(())
    }

    async fn apply(&mut self, workload: &Value) -> Result<()> {
        Simulation::apply(self, workload);
        Ok(())
    }

    async fn remove(&mut self) -> Result<()> {
        Simulation::remove(self);
        Ok(())
    }

    async fn settled(&mut self, workload: &Value, goal: fn(&Progress) -> bool) -> Result<Progress> {
        Progress::of(workload, self.pods().to_vec()).require(goal)
    }
}
