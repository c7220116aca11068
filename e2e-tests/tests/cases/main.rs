//! The cases in `cases/`, through `policy.wasm`. `make golden` renews the expected answers.

mod case;
mod host;
mod kwctl;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use expect_test::expect_file;
use pod_placement_cli::input;
use pod_placement_e2e::Module;
use pod_placement_harness::request::text;
use pod_placement_harness::{Answer, Policy, SharedHost};
use pod_placement_model::meaning::items;
use rstest::rstest;

use case::Case;
use host::{Exchange, Recorder};

/// The answer, or why the settings are refused.
type Outcome = Result<Answer, String>;

fn cases(file: &Path) -> Result<Vec<Case>> {
    Ok(serde_json::from_value(input::documents(file)?[0].value()["cases"].take())?)
}

fn run(case: &Case) -> Result<(Outcome, Vec<Exchange>)> {
    if let Some(fault) = Module::built().fault_in(&case.settings)? {
        return Ok((Err(fault), Vec::new()));
    }
    let recorder = Arc::new(Recorder::new(case));
    let (host, mut request): (SharedHost, _) = (recorder.clone(), case.request());
    let answer = Module::built().admit(&request, &case.settings, &host)?;
    let exchanges = recorder.take();
    if !answer.patch.is_empty() {
        request["object"] = answer.applied_to(&request["object"])?;
        let again = Module::built().admit(&request, &case.settings, &host)?;
        ensure!(again.refusal.is_none() && again.patch.is_empty(), "a second pass gives {again:?}");
    }
    Ok((Ok(answer), exchanges))
}

fn verdict(outcome: &Outcome) -> &'static str {
    match outcome {
        Err(_) => "refuses",
        Ok(answer) if answer.refusal.is_some() => "rejects",
        Ok(answer) if !answer.warnings.is_empty() => "warns",
        Ok(answer) if !answer.patch.is_empty() => "mutates",
        Ok(_) => "accepts",
    }
}

fn describe(outcome: &Outcome, exchanges: &[Exchange]) -> Result<Vec<String>> {
    let mut lines: Vec<_> =
        exchanges.iter().map(|each| format!("calls: {} {}", each.operation, text(&each.query["kind"]))).collect();
    let Ok(answer) = outcome else { return Ok(Vec::from_iter(outcome.as_ref().err().cloned())) };
    lines.extend(answer.audit_annotations.iter().map(|(key, value)| format!("audit: {key}={value}")));
    lines.extend(answer.refusal.iter().map(|message| format!("message: {message}")));
    lines.extend(answer.warnings.iter().map(|warning| format!("warning: {warning}")));
    let patch = serde_json::to_value(&answer.patch)?;
    lines.extend(
        items(&patch).iter().map(|step| format!("{} {} {}", text(&step["op"]), text(&step["path"]), step["value"])),
    );
    Ok(lines)
}

#[rstest]
fn gives_the_golden_answers(#[files("cases/*.yaml")] file: PathBuf) -> Result<()> {
    let mut golden = String::new();
    for case in cases(&file)? {
        let (outcome, exchanges) = run(&case).context(case.name.clone())?;
        ensure!(case.name.starts_with(verdict(&outcome)), "{}: got {outcome:?}", case.name);
        golden += &format!("{}\n", [vec![case.name], describe(&outcome, &exchanges)?].concat().join("\n    "));
    }
    expect_file![file.with_extension("golden")].assert_eq(&golden);
    Ok(())
}

#[rstest]
#[ignore = "needs kwctl: make e2e-tests"]
fn kwctl_gives_the_same_answers(#[files("cases/*.yaml")] file: PathBuf) -> Result<()> {
    let cases = cases(&file)?;
    for case in &cases {
        let (ours, exchanges) = run(case)?;
        match (ours, kwctl::run(case, &exchanges).context(case.name.clone())?) {
            (Err(fault), Err(complaint)) => assert!(complaint.contains(&fault), "{}: {complaint}", case.name),
            (ours, theirs) => assert_eq!(ours, theirs, "{}", case.name),
        }
    }
    println!("kwctl agrees on the {} cases of {}", cases.len(), file.display());
    Ok(())
}
