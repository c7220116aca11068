//! A block for each workload, and then the summary.

use std::fmt::{self, Write};

use anstyle::Style;
use pod_placement_core::message::counted;

use super::{Detail, Summary};
use crate::input::{Id, Origin};
use crate::preview::Report;
use crate::preview::outcome::{Change, Outcome, Standing};
use crate::style::{BOLD, DIM, RED, YELLOW, diff_line};

pub fn write(report: &Report, detail: Detail) -> Result<String, fmt::Error> {
    let mut out = String::new();
    if detail.workloads {
        report.workloads.iter().try_for_each(|outcome| write_outcome(&mut out, outcome))?;
    }
    write_troubles(&mut out, report, detail)?;
    write_notes(&mut out, report, detail)?;
    write_counts(&mut out, &Summary::of(report))?;
    Ok(out)
}

fn title(id: &Id, origin: &Origin) -> String {
    format!("{BOLD}{id}{BOLD:#} {DIM}({origin}){DIM:#}")
}

fn write_outcome(out: &mut String, outcome: &Outcome) -> fmt::Result {
    writeln!(out, "{}", title(&outcome.id, &outcome.origin))?;
    let (standing, is_compared) = (&outcome.standing, outcome.before.is_some());
    if outcome.replicas.is_empty() {
        write_change(out, "  ", &standing.overrides, &outcome.change)?;
    }
    for replica in &outcome.replicas {
        let others = if replica.count > 1 { format!(" and {} more like it", replica.count - 1) } else { String::new() };
        writeln!(out, "  replica {}{others}:", replica.ordinal)?;
        write_change(out, "    ", &replica.overrides, &replica.change)?;
        if replica.change.diff.is_empty() {
            writeln!(out, "    no change")?;
        }
    }
    if let Some(before) = &outcome.before {
        let (said, says) = (remarks(before), remarks(standing));
        for (label, _, text) in said.iter().filter(|remark| !says.contains(remark)) {
            writeln!(out, "  {DIM}before, {label}: {text}{DIM:#}")?;
        }
        if before.kinds.len() > standing.kinds.len() {
            writeln!(out, "  {DIM}before: {} kinds of replica{DIM:#}", before.kinds.len())?;
        }
    }
    for (label, style, text) in remarks(standing) {
        writeln!(out, "  {style}{label}:{style:#} {text}")?;
    }
    if outcome.change.diff.is_empty() && outcome.replicas.is_empty() {
        match (outcome.is_changed(), standing.refusal.is_some() || standing.exempt.is_some()) {
            (true, _) => writeln!(out, "  only annotations change")?,
            (false, false) => writeln!(out, "  no change{}", if is_compared { " to its pods" } else { "" })?,
            (false, true) => {}
        }
    }
    writeln!(out)
}

fn write_change(out: &mut String, indent: &str, overrides: &[String], change: &Change) -> fmt::Result {
    if !overrides.is_empty() {
        writeln!(out, "{indent}overrides: {}", overrides.join(", ").escape_debug())?;
    }
    change.diff.iter().try_for_each(|line| writeln!(out, "{indent}{}", diff_line(line)))
}

fn remarks(standing: &Standing) -> Vec<(&'static str, Style, String)> {
    let exempt = standing.exempt.iter().map(|exemption| ("exempt", DIM, exemption.to_string()));
    let warnings = standing.warnings.iter().map(|warning| ("warning", YELLOW, warning.clone()));
    let refusal = standing.refusal.iter().map(|refusal| ("refused", RED, refusal.clone()));
    let shortages = standing.findings.iter().filter(|finding| finding.shortage.is_some());
    // With `capacity` on, the policy has just said why.
    let cause =
        |cause: &String| if shortages.clone().count() > 1 { "the settings cause this".into() } else { cause.clone() };
    let no_node = standing.no_node.iter().map(|it| ("no node", RED, cause(it)));
    exempt.chain(warnings).chain(refusal).chain(no_node).collect()
}

/// The worst first. Where there are no blocks, each workload comes with its reasons.
fn write_troubles(out: &mut String, report: &Report, detail: Detail) -> fmt::Result {
    type Reasons = fn(&Standing) -> &[String];
    let lists: [(&str, Style, Reasons); 4] = [
        ("The settings would leave replacement pods with no node for:", RED, |it| it.no_node.as_slice()),
        ("Replacement pods would be refused for:", RED, |it| if it.pods_refused { it.refusal.as_slice() } else { &[] }),
        ("Pods keep running, but applying the template would be refused for:", RED, |it| {
            if it.pods_refused { &[] } else { it.refusal.as_slice() }
        }),
        ("There are warnings for:", YELLOW, |it| &it.warnings),
    ];
    for (heading, style, reasons) in lists.into_iter().filter(|&(_, style, _)| style == RED || !detail.workloads) {
        let mut listed = report.workloads.iter().filter(|outcome| !reasons(&outcome.standing).is_empty()).peekable();
        if listed.peek().is_some() {
            writeln!(out, "{style}{heading}{style:#}")?;
        }
        for outcome in listed {
            writeln!(out, "  {}", title(&outcome.id, &outcome.origin))?;
            if !detail.workloads {
                reasons(&outcome.standing).iter().try_for_each(|reason| writeln!(out, "    {reason}"))?;
            }
        }
    }
    Ok(())
}

fn write_notes(out: &mut String, report: &Report, detail: Detail) -> fmt::Result {
    for warning in &report.settings_warnings {
        writeln!(out, "{YELLOW}warning:{YELLOW:#} {}: {warning}", report.settings_origin)?;
    }
    if !report.unseen.is_empty() {
        writeln!(
            out,
            "{YELLOW}Operators make pods from these, which the preview cannot see until they run:{YELLOW:#}"
        )?;
    }
    report.unseen.iter().try_for_each(|each| writeln!(out, "  {}", title(&each.id, &each.origin)))?;
    for name in &report.assumed_namespaces {
        writeln!(
            out,
            "{YELLOW}The Namespace {name:?} is not in the input, so it was taken to have no labels or annotations.{YELLOW:#}"
        )?;
    }
    report.notes.iter().try_for_each(|note| writeln!(out, "{BOLD}note:{BOLD:#} {}", note.message))?;
    if detail.skipped {
        report.skipped.iter().try_for_each(|omission| writeln!(out, "{DIM}skipped:{DIM:#} {omission}"))?;
    } else if !report.skipped.is_empty() {
        let count = counted(report.skipped.len() as u64, "document");
        writeln!(out, "{BOLD}note:{BOLD:#} skipped {count} with no whole manifest; --show-skipped lists them")?;
    }
    Ok(())
}

fn write_counts(out: &mut String, summary: &Summary) -> fmt::Result {
    let Summary { workloads, refused, warned, changed, .. } = *summary;
    let subject = match summary.same {
        Some(same) => format!("{workloads} of {} affected", counted((workloads + same) as u64, "workload")),
        None => counted(workloads as u64, "workload"),
    };
    let if_any = |count: usize, words: &str| (count > 0).then(|| format!("{count} {words}"));
    let counts = [
        if_any(summary.no_node, "with no node"),
        Some(format!("{refused} refused, {warned} with warnings, {changed} changed")),
        if_any(summary.exempt, "exempt"),
    ];
    let gaps = [if_any(summary.unseen, "not seen"), if_any(summary.unreadable, "not readable")];
    let gaps: String = gaps.into_iter().flatten().map(|gap| format!("; {gap}")).collect();
    writeln!(out, "{BOLD}{subject}: {}{gaps}{BOLD:#}", counts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
