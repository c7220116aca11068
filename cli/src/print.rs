//! Writes a report for a person or for a program.

use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde::Serialize;

use crate::Report;
use crate::outcome::Outcome;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

/// How to print a report.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// Diffs and a summary, in colour on a terminal
    Text,
    /// One JSON object
    Json,
}

/// Text comes with colour codes. `anstream` drops them where they do not belong.
pub fn print(report: &Report, format: Format) -> Result<String> {
    #[derive(Serialize)]
    struct WithSummary<'a> {
        summary: Summary,
        #[serde(flatten)]
        report: &'a Report,
    }
    let summary = Summary::of(report);
    match format {
        Format::Json => Ok(serde_json::to_string_pretty(&WithSummary { summary, report })? + "\n"),
        Format::Text => {
            let mut text = String::new();
            for outcome in &report.workloads {
                write_outcome(&mut text, outcome)?;
            }
            write_summary(&mut text, report, &summary)?;
            Ok(text)
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    workloads: usize,
    pods_refused: usize,
    refused: usize,
    warned: usize,
    changed: usize,
}

impl Summary {
    fn of(report: &Report) -> Self {
        let count = |test: fn(&Outcome) -> bool| report.workloads.iter().filter(|outcome| test(outcome)).count();
        Self {
            workloads: report.workloads.len(),
            pods_refused: count(|outcome| outcome.pods_refused),
            refused: count(|outcome| outcome.refusal.is_some()),
            warned: count(|outcome| !outcome.warnings.is_empty()),
            changed: count(|outcome| !outcome.patch.is_empty()),
        }
    }
}

fn title(outcome: &Outcome) -> String {
    let name = format!("{} {}/{}", outcome.kind, outcome.namespace, outcome.name);
    format!("{BOLD}{}{BOLD:#} {DIM}({}){DIM:#}", name.escape_debug(), outcome.origin)
}

fn write_outcome(out: &mut String, outcome: &Outcome) -> fmt::Result {
    writeln!(out, "{}", title(outcome))?;
    if !outcome.overrides.is_empty() {
        writeln!(out, "  overrides: {}", outcome.overrides.join(", ").escape_debug())?;
    }
    for line in &outcome.diff {
        let style = if line.starts_with('+') {
            GREEN
        } else if line.starts_with('-') {
            RED
        } else {
            DIM
        };
        writeln!(out, "  {style}{line}{style:#}")?;
    }
    for warning in &outcome.warnings {
        writeln!(out, "  {YELLOW}warning:{YELLOW:#} {warning}")?;
    }
    match &outcome.refusal {
        Some(refusal) => writeln!(out, "  {RED}refused:{RED:#} {refusal}")?,
        None if outcome.diff.is_empty() => writeln!(out, "  no change")?,
        None => {}
    }
    writeln!(out)
}

fn write_summary(out: &mut String, report: &Report, summary: &Summary) -> fmt::Result {
    for (pods_refused, heading) in [
        (true, "Replacement pods would be refused for:"),
        (false, "Pods keep running, but applying the template would be refused for:"),
    ] {
        let mut refused = report
            .workloads
            .iter()
            .filter(|each| each.refusal.is_some() && each.pods_refused == pods_refused)
            .peekable();
        if refused.peek().is_some() {
            writeln!(out, "{RED}{heading}{RED:#}")?;
        }
        refused.try_for_each(|outcome| writeln!(out, "  {}", title(outcome)))?;
    }
    for name in &report.assumed_namespaces {
        writeln!(
            out,
            "{YELLOW}The Namespace {name:?} is not in the input, so it was taken to have no labels or annotations.{YELLOW:#}"
        )?;
    }
    let Summary { workloads, refused, warned, changed, .. } = summary;
    let noun = if *workloads == 1 { "workload" } else { "workloads" };
    writeln!(out, "{BOLD}{workloads} {noun}: {refused} refused, {warned} with warnings, {changed} changed{BOLD:#}")
}
