//! `pod-placement preview`.

use anyhow::Result;
use clap::ArgGroup;

use super::notes::Note;
use super::print::{Detail, Summary, print_in};
use super::{Format, Options, Report, preview_of};
use crate::live::{self, Connection, Contents, Purpose};
use crate::{BAD_INPUT, FAILED, FailOn, Output};

#[derive(clap::Args)]
#[command(group(ArgGroup::new("where").args(["kubeconfig", "context"]).multiple(true).requires("cluster").conflicts_with("manifests")))]
#[command(after_help = "\
Examples:
  pod-placement preview --settings settings.yaml manifests/ nodes.yaml
  helm template shop ./chart | pod-placement preview --settings settings.yaml --namespace shop
  pod-placement preview --settings new.yaml --against old.yaml --cluster

Exits with 0 if all pass, 1 if a workload is refused or left with no node, and 2 on bad input.")]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// Read the cluster of your kubeconfig instead of files; --namespace then limits it to one namespace
    #[arg(long, conflicts_with = "manifests")]
    cluster: bool,
    #[command(flatten)]
    connection: Connection,
    /// How to print the result
    #[arg(short, long, value_enum, default_value = "text", value_name = "FORMAT")]
    output: Format,
    /// Print only the summary, with the reason for each failure and warning
    #[arg(long)]
    summary: bool,
    /// Name each file and document that was skipped, and say why
    #[arg(long)]
    show_skipped: bool,
    /// The least that makes it exit with 1
    #[arg(long, value_enum, default_value = "error", value_name = "LEVEL")]
    fail_on: FailOn,
}

pub fn run(arguments: &Arguments) -> Result<Output> {
    let (options, mut unread) = (&arguments.options, Vec::new());
    let read_input = || {
        if !arguments.cluster {
            return options.input();
        }
        let Contents { input, gaps } =
            live::read(&arguments.connection, options.namespace.as_deref(), Purpose::Workloads)?;
        unread = gaps;
        Ok(input)
    };
    let mut report = preview_of(options, read_input, |_, _| Ok(None))?;
    report.notes.extend(unread.iter().map(|gap| Note { code: "cluster-unread", message: gap.to_string() }));
    for omission in &report.unreadable {
        anstream::eprintln!("error: {omission}");
    }
    let detail = Detail { workloads: !arguments.summary, skipped: arguments.show_skipped };
    Ok(Output { text: print_in(&report, arguments.output, detail)?, code: status(&report, arguments.fail_on) })
}

fn status(report: &Report, fail_on: FailOn) -> u8 {
    let summary = Summary::of(report);
    let has_warning = summary.warned > 0 || !report.settings_warnings.is_empty();
    if summary.unreadable > 0 {
        BAD_INPUT
    } else if summary.refused + summary.no_node > 0 || (fail_on == FailOn::Warning && has_warning) {
        FAILED
    } else {
        0
    }
}
