//! What the rules have to say about one request.

use std::fmt::Arguments;

use crate::message::{counted, one_line};

const MOST_LISTED: usize = 10;
/// The API server may cut a longer warning.
pub const LONGEST_WARNING: usize = 256;
pub const LONGEST_VIOLATION: usize = 700;

/// Violations and warnings, in the order that the rules found them.
#[derive(Default)]
pub struct Findings {
    violations: Lines,
    warnings: Lines,
}

impl Findings {
    pub fn violation(&mut self, text: Arguments<'_>) {
        self.violations.push(text);
    }

    pub fn warning(&mut self, text: Arguments<'_>) {
        self.warnings.push(text);
    }

    /// One message that lists the violations, if there are any.
    pub fn refusal(&self) -> Option<String> {
        let lines = self.violations.render(LONGEST_VIOLATION, "violation");
        match self.violations.count {
            0 => None,
            1 => lines.into_iter().next(),
            count => Some(format!("{count} violations: {}", lines.join(" | "))),
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        self.warnings.render(LONGEST_WARNING, "warning")
    }

    pub fn violations_as_warnings(&self) -> Vec<String> {
        self.violations.render(LONGEST_WARNING, "violation")
    }
}

/// Counts every line, but formats only those that will be shown.
#[derive(Default)]
struct Lines {
    listed: Vec<String>,
    count: usize,
}

impl Lines {
    fn push(&mut self, text: Arguments<'_>) {
        self.count += 1;
        if self.listed.len() < MOST_LISTED {
            self.listed.push(text.to_string());
        }
    }

    fn render(&self, longest: usize, noun: &str) -> Vec<String> {
        let mut lines: Vec<_> = self.listed.iter().map(|line| one_line(line, longest)).collect();
        if self.count > lines.len() {
            lines.push(format!("and {}", counted((self.count - lines.len()) as u64, &format!("more {noun}"))));
        }
        lines
    }
}
