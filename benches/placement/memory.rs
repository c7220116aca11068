//! policy-server's memory under `keepSpread`: it keeps a watch for each namespace whose pods it has listed.
//! `NAMESPACES` sets their number.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use pod_placement_cluster_tests::ControlPlane;
use pod_placement_cluster_tests::objects::{app, namespace};
use pod_placement_e2e::{PolicyServer, count_from};
use serde_json::json;

use crate::setup::{AT_ONCE, fill, nodes, side_by_side};

const NODES: usize = 30;

pub async fn report() -> Result<()> {
    let Some(program) = PolicyServer::program() else {
        println!("\nSKIPPED: policy-server's memory needs POLICY_SERVER=PATH");
        return Ok(());
    };
    let (program, count) = (program.canonicalize()?, count_from("NAMESPACES", 1000));
    let cluster = ControlPlane::start().await?;
    let _instance = cluster.install_keep_spread(&json!({"highAvailability": true})).await?;
    fill(&cluster, nodes(NODES)).await?;

    println!("\n| Namespaces | With ranked pods | policy-server's resident memory |\n| ---: | ---: | ---: |");
    println!("| 0 | 0 | {} MiB |", resident_mebibytes(&program)?);
    let outcomes = side_by_side(AT_ONCE, (0..count).map(|index| is_ranked(&cluster, format!("team-{index}")))).await?;
    let ranked = outcomes.into_iter().filter(|&ranked| ranked).count();
    println!("| {count} | {ranked} | {} MiB |", resident_mebibytes(&program)?);
    Ok(())
}

/// Runs two replicas in a new namespace. They go unranked if the API server stops waiting for the policy.
async fn is_ranked(cluster: &ControlPlane, name: String) -> Result<bool> {
    cluster.create(&namespace(&name, json!({}))).await?;
    let placed = cluster.run(&app("web").within(&name).replicas("Deployment", 2)).await?;
    Ok(!placed.deletion_costs().is_empty())
}

/// Of this process's child that runs `program`.
fn resident_mebibytes(program: &Path) -> Result<u32> {
    let processes = fs::read_dir("/proc")?.flatten().map(|entry| entry.path());
    let status = processes
        .filter(|process| fs::read_link(process.join("exe")).is_ok_and(|path| path == program))
        .filter_map(|process| fs::read_to_string(process.join("status")).ok())
        .find(|status| number_in(status, "PPid:") == Some(std::process::id()));
    Ok(status.and_then(|status| number_in(&status, "VmRSS:")).context("policy-server is not in /proc")? / 1024)
}

fn number_in(status: &str, field: &str) -> Option<u32> {
    status.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?.parse().ok()
}
