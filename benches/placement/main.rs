//! `make bench-placement`: where the real scheduler puts pods under the policy, and what that costs. It prints the
//! tables of docs/placement.md and draws its chart.

mod binding;
mod chart;
mod contender;
mod created;
mod layout;
mod memory;
mod scale_down;
mod scheduler;
mod setup;
mod story;
mod table;
mod trials;
mod yardstick;

use anyhow::{Result, ensure};
use pod_placement_e2e::in_repository;

const PARTS: [&str; 5] = ["created", "scale-down", "scheduler", "binding", "memory"];

#[tokio::main]
async fn main() -> Result<()> {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    ensure!(chosen.iter().all(|name| PARTS.contains(&name.as_str())), "the parts are {}", PARTS.join(", "));
    let [created, scale_down, scheduler, binding, memory] =
        PARTS.map(|name| chosen.is_empty() || chosen.iter().any(|each| each == name));

    let mut panels = Vec::new();
    if created {
        panels.push(created::report().await?);
    }
    if scale_down {
        panels.push(scale_down::report().await?);
    }
    if created && scale_down {
        std::fs::write(in_repository("docs/placement.svg"), chart::draw(&panels))?;
    }
    if scheduler {
        scheduler::report().await?;
    }
    if binding {
        binding::report().await?;
    }
    if memory {
        memory::report().await?;
    }
    Ok(())
}
