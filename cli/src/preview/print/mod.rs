//! Writes a report for a person or for a program.

mod sarif;
mod text;

use std::collections::BTreeSet;

use anyhow::Result;
use pod_placement_core::Finding;
use serde::Serialize;

use super::Report;
use super::notes::Note;
use super::outcome::Outcome;
use super::unseen::Unseen;
use crate::input::Omission;

/// How to print a report.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// Diffs and a summary, in colour on a terminal
    Text,
    /// One JSON object
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

/// What is listed, beyond being counted.
#[derive(Clone, Copy)]
pub struct Detail {
    pub workloads: bool,
    pub skipped: bool,
}

/// Text comes with colour codes.
pub fn print(report: &Report, format: Format) -> Result<String> {
    print_in(report, format, Detail { workloads: true, skipped: false })
}

pub fn print_in(report: &Report, format: Format, detail: Detail) -> Result<String> {
    match format {
        Format::Text => Ok(text::write(report, detail)?),
        Format::Json => json(report, detail),
        Format::Sarif => Ok(format!("{:#}\n", sarif::log(report))),
    }
}

fn json(report: &Report, detail: Detail) -> Result<String> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Fields<'a> {
        summary: Summary,
        #[serde(skip_serializing_if = "Option::is_none")]
        workloads: Option<&'a [Outcome]>,
        assumed_namespaces: &'a BTreeSet<String>,
        settings_warnings: &'a [Finding],
        notes: &'a [Note],
        unseen: &'a [Unseen],
        skipped: &'a [Omission],
        unreadable: &'a [Omission],
    }
    let fields = Fields {
        summary: Summary::of(report),
        workloads: detail.workloads.then_some(&report.workloads),
        assumed_namespaces: &report.assumed_namespaces,
        settings_warnings: &report.settings_warnings,
        notes: &report.notes,
        unseen: &report.unseen,
        skipped: &report.skipped,
        unreadable: &report.unreadable,
    };
    Ok(serde_json::to_string_pretty(&fields)? + "\n")
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub workloads: usize,
    pub no_node: usize,
    pub pods_refused: usize,
    pub refused: usize,
    pub warned: usize,
    pub changed: usize,
    pub exempt: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same: Option<usize>,
    pub unseen: usize,
    pub skipped: usize,
    pub unreadable: usize,
}

impl Summary {
    pub fn of(report: &Report) -> Self {
        let count = |test: fn(&Outcome) -> bool| report.workloads.iter().filter(|outcome| test(outcome)).count();
        Self {
            workloads: report.workloads.len(),
            no_node: count(|outcome| outcome.standing.no_node.is_some()),
            pods_refused: count(|outcome| outcome.standing.pods_refused),
            refused: count(|outcome| outcome.standing.refusal.is_some()),
            warned: count(|outcome| !outcome.standing.warnings.is_empty()),
            changed: count(Outcome::is_changed),
            exempt: count(|outcome| outcome.standing.exempt.is_some()),
            same: report.same,
            unseen: report.unseen.len(),
            skipped: report.skipped.len(),
            unreadable: report.unreadable.len(),
        }
    }
}
