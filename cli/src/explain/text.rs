//! An explanation for a terminal.

use std::fmt::{self, Display};

use pod_placement_core::Severity;
use pod_placement_core::message::{counted, examples, one_line};

use super::rules::{Giver, Rule, Rules};
use super::{Alike, Diagnosis, Explanation};
use crate::style::{BOLD, DIM, GREEN, RED, YELLOW};

const LONGEST_RULE: usize = 200;

impl Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{BOLD}{}{BOLD:#}", self.id)?;
        self.placement.iter().try_for_each(|rules| write_rules(f, rules))?;
        self.pending.iter().try_for_each(|diagnosis| write_diagnosis(f, diagnosis))?;
        if !self.notes.is_empty() {
            writeln!(f)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{YELLOW}note:{YELLOW:#} {note}"))
    }
}

fn names(names: &[String]) -> String {
    examples(names.iter().map(|name| name.escape_debug()))
}

fn write_rules(f: &mut fmt::Formatter<'_>, Alike { pods, shared }: &Alike<Rules>) -> fmt::Result {
    let whose = match shared.ordinal {
        Some(ordinal) => format!("a new replica {ordinal}, and those like it"),
        None if pods.is_empty() => "a new pod".to_owned(),
        None => names(pods),
    };
    writeln!(f, "\n{BOLD}Rules of {whose}{BOLD:#}")?;
    if let Some(exemption) = &shared.exemption {
        writeln!(f, "  exempt: {exemption}")?;
    }
    if !shared.overrides.is_empty() {
        writeln!(f, "  overrides: {}", names(&shared.overrides))?;
    }
    if shared.rules.is_empty() {
        writeln!(f, "  none")?;
    }
    for rule in &shared.rules {
        let (style, giver) = match rule.from {
            Giver::Author => (BOLD, "author"),
            Giver::Policy => (GREEN, "policy"),
            Giver::Kubernetes => (DIM, "Kubernetes"),
        };
        let stale = if rule.stale { "; a new pod would not get it" } else { "" };
        writeln!(f, "  {style}{giver:<10}{style:#}  {rule}{stale}")?;
    }
    for rule in &shared.missing {
        writeln!(f, "  {YELLOW}{:<10}{YELLOW:#}  {rule}; a new pod would get it", "missing")?;
    }
    shared.findings.iter().try_for_each(|finding| match finding.severity {
        Severity::Refusal => writeln!(f, "  {RED}a new pod would be refused:{RED:#} {finding}"),
        Severity::Violation | Severity::Warning => writeln!(f, "  {YELLOW}warning:{YELLOW:#} {finding}"),
    })
}

impl Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&one_line(&self.rule, LONGEST_RULE))?;
        self.setting.iter().try_for_each(|setting| write!(f, ", from {}", one_line(setting, LONGEST_RULE)))
    }
}

fn write_diagnosis(f: &mut fmt::Formatter<'_>, Alike { pods, shared }: &Alike<Diagnosis>) -> fmt::Result {
    match (pods.is_empty(), shared.fits) {
        (true, true) => writeln!(f, "\n{BOLD}A new pod would find a node{BOLD:#}"),
        (true, false) => writeln!(f, "\n{RED}A new pod would stay Pending{RED:#}"),
        (false, _) => writeln!(f, "\n{RED}Pending:{RED:#} {BOLD}{}{BOLD:#}", names(pods)),
    }?;
    for group in &shared.groups {
        let count = counted(group.count as u64, "node");
        writeln!(f, "  {count}: {} {DIM}({}){DIM:#}", group.message, names(&group.nodes))?;
    }
    shared.doubts.iter().try_for_each(|doubt| writeln!(f, "  {YELLOW}also:{YELLOW:#} {doubt}"))?;
    // Otherwise it would only repeat the groups.
    if let Some(verdict) = shared.scheduler.as_ref().filter(|_| shared.fits) {
        writeln!(f, "  the scheduler last said: {verdict}")?;
    }
    if pods.is_empty() && shared.fits { Ok(()) } else { writeln!(f, "  {GREEN}mend:{GREEN:#} {}", shared.advice()) }
}
