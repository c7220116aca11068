//! The report for a terminal.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use pod_placement_core::message::{Quoted, counted, examples};

use super::model::{Entry, Finding, Report};
use crate::style::{BOLD, DIM, GREEN, RED, YELLOW};

/// With more, only the zones that a workload is in are named.
const MOST_EMPTY_ZONES: usize = 6;

pub struct Text<'a>(pub &'a Report);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(report) = self;
        for entry in report.workloads.iter().filter(|entry| !entry.findings.is_empty()) {
            writeln!(f, "{BOLD}{}{BOLD:#}", entry.id)?;
            write_layout(f, entry, report)?;
            entry.findings.iter().try_for_each(|finding| write_finding(f, finding))?;
            writeln!(f)?;
        }
        for omission in &report.unreadable {
            writeln!(f, "{RED}error:{RED:#} {omission}")?;
        }
        for note in &report.notes {
            writeln!(f, "{YELLOW}note:{YELLOW:#} {}", note.message)?;
        }
        for zone in report.zones.iter().filter(|zone| report.has_zones() && zone.takes_down > 0) {
            let (name, lost) = (Quoted(&zone.name), counted(zone.takes_down as u64, "replicated workload"));
            writeln!(f, "Losing the zone {name} would take down {lost}.")?;
        }
        writeln!(f, "{BOLD}{}.{BOLD:#} Not listed: {}.", report.summary.headline(), report.summary.quiet())
    }
}

fn write_layout(f: &mut fmt::Formatter<'_>, Entry { layout, .. }: &Entry, report: &Report) -> fmt::Result {
    if layout.replicas < 2 {
        return Ok(());
    }
    let with_count = |(name, count): (&String, usize)| format!("{}={count}", name.escape_debug());
    let mut write_level = |level: &str, counts: String, left: usize| {
        writeln!(
            f,
            "  {DIM}{level}s:{DIM:#} {counts} {DIM}({left} of {} left if the worst fails){DIM:#}",
            layout.replicas
        )
    };
    if report.has_zones() {
        let zones = report.zones.iter().map(|zone| (&zone.name, layout.in_zone(&zone.name)));
        let shown = zones.filter(|&(_, count)| count > 0 || report.zones.len() <= MOST_EMPTY_ZONES);
        write_level("zone", Vec::from_iter(shown.map(with_count)).join(", "), layout.left_after_zone)?;
    }
    let mut nodes: Vec<_> = layout.zones.values().flatten().map(|(name, &count)| (name, count)).collect();
    nodes.sort_by_key(|&(_, count)| Reverse(count));
    write_level("node", examples(nodes.into_iter().map(with_count)), layout.left_after_node)
}

fn write_finding(f: &mut fmt::Formatter<'_>, Finding { code, message, mend }: &Finding) -> fmt::Result {
    let colour = if code.is_risk() { RED } else { YELLOW };
    writeln!(f, "  {colour}{}:{colour:#} {message}\n    mend: {}", code.name(), mend.advice)?;
    mend.command.iter().try_for_each(|command| writeln!(f, "    {GREEN}{command}{GREEN:#}"))
}
