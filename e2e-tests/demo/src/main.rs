//! `make demo`: the preview, with `policy.wasm` itself giving the answers.

mod interpreter;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::Parser;
use pod_placement::OVERRIDES_ANNOTATION;
use pod_placement_cli::{Format, Judge, Options, Question, Verdict, preview_with, print};
use pod_placement_harness::{OfflineCluster, Policy, SharedHost, request};
use serde_json::Value;

use interpreter::Interpreter;

#[derive(Parser)]
struct Arguments {
    module: PathBuf,
    #[command(flatten)]
    options: Options,
}

struct Module {
    policy: Interpreter,
    settings: Value,
    host: SharedHost,
}

impl Judge for Module {
    fn judge(&self, question: &Question<'_>) -> Result<Verdict> {
        let create = request::create(question.object.clone(), question.namespace, question.user);
        let request = question.old.into_iter().cloned().fold(create, request::update);
        let answer = self.policy.admit(&request, &self.settings, &self.host)?;
        let mut verdict =
            Verdict { refusal: answer.refusal, warnings: answer.warnings, patch: answer.patch, ..Verdict::default() };
        let overrides =
            answer.audit_annotations.get(OVERRIDES_ANNOTATION).into_iter().flat_map(|names| names.split(','));
        verdict.decision.overrides = overrides.map(str::to_owned).collect();
        Ok(verdict)
    }
}

fn run(arguments: &Arguments) -> Result<String> {
    let report = preview_with(&arguments.options, |loaded, stored| {
        let mut objects = Vec::new();
        for each in stored {
            let mut object: Value = serde_json::from_str(each.json.get())?;
            (object["kind"], object["metadata"]["name"]) = (each.kind.into(), each.name.into());
            object["metadata"]["namespace"] = each.namespace.into();
            objects.push(object);
        }
        let (policy, host) = (Interpreter::load(&arguments.module)?, Arc::new(OfflineCluster::new(&objects)));
        Ok(Some(Box::new(Module { policy, settings: loaded.written.clone(), host })))
    })?;
    print(&report, Format::Text)
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(text) => anstream::print!("{text}"),
        Err(error) => {
            anstream::eprintln!("error: {error:#}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
