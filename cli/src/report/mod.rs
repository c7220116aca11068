//! What a lost zone or node would take down.
//!
//! A [`Survey`] groups the pods into workloads, each file under `checks/` looks for one kind of trouble in a
//! workload, and `text` and `html` show the resulting [`Report`].

mod checks;
mod html;
mod kubectl;
mod model;
pub(crate) mod outlook;
mod reach;
pub(crate) mod source;
pub(crate) mod survey;
mod text;
pub(crate) mod workload;

use anyhow::{Result, ensure};

use crate::live::Purpose;
use crate::{BAD_INPUT, FAILED, Output, in_parallel};
use model::Report;
use source::Source;
use survey::Survey;

#[derive(clap::Parser)]
#[command(after_help = "Exits with 0 if nothing is at risk, 1 if something is, and 2 on bad input or no access.")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// How to print the result
    #[arg(short, long, value_enum, default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The workloads that have findings, worst first
    Text,
    /// One JSON object, with every workload
    Json,
    /// One page that needs no network
    Html,
}

pub fn run(arguments: &Arguments) -> Result<Output> {
    Survey::take(&arguments.source.load(Purpose::Placement)?, |survey| {
        ensure!(!survey.site.nodes.is_empty(), "the input has no Nodes; add the output of `kubectl get nodes -o json`");
        let has_pods = survey.material.input.stored().any(|each| each.kind == "Pod");
        ensure!(
            has_pods || arguments.source.files.is_empty(),
            "the input has no Pods; add the output of `kubectl get pods -A -o json`"
        );
        let report = Report::new(survey, in_parallel(&survey.workloads, |workload| checks::examine(survey, workload))?);
        let text = match arguments.output {
            Format::Text => text::Text(&report).to_string(),
            Format::Json => serde_json::to_string_pretty(&report)? + "\n",
            Format::Html => html::page(&report).into_string() + "\n",
        };
        let verdict = if report.summary.at_risk > 0 { FAILED } else { 0 };
        Ok(Output { text, code: if report.unreadable.is_empty() { verdict } else { BAD_INPUT } })
    })
}
