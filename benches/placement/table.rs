//! Prints Markdown tables that have a column for each contender.

use std::fmt::Display;
use std::time::Duration;

use crate::contender::Contender;
use crate::trials::Share;

pub struct Table<'a>(&'a [Contender]);

impl<'a> Table<'a> {
    pub fn start(title: &str, contenders: &'a [Contender]) -> Self {
        let table = Self(contenders);
        println!();
        table.row(title, |contender| match contender {
            Contender::NoPolicy => contender.name().to_owned(),
            _ => format!("`{}`", contender.name()),
        });
        println!("| --- |{}", " ---: |".repeat(contenders.len()));
        table
    }

    pub fn headline(&self, share: impl Fn(Contender) -> Share) {
        self.row("**All**", |contender| format!("**{:.1}%**, {}", share(contender).percent(), share(contender)));
    }

    pub fn row<Cell: Display>(&self, name: &str, cell: impl Fn(Contender) -> Cell) {
        print_row(name, self.0.iter().map(|contender| cell(*contender).to_string()));
    }

    /// One for each contender, in order.
    pub fn times(&self, name: &str, times: &[Duration]) {
        print_row(name, times.iter().map(|time| format!("{:.1} ms", 1000.0 * time.as_secs_f64())));
    }
}

fn print_row(name: &str, cells: impl Iterator<Item = String>) {
    println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
}
