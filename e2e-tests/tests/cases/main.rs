//! The cases in `cases/`, through `policy.wasm`, with the runner of `pod-placement test`.
//!
//! Beside each file is a `.golden` one with the exact answers. `make golden` renews them.

mod host;
mod kwctl;
mod racing;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use expect_test::expect_file;
use pod_placement_cli::cases::{self, Case, Trial};
use pod_placement_e2e::Module;
use pod_placement_harness::request::text;
use pod_placement_harness::{Linked, Policy, SharedHost};
use pod_placement_model::meaning::items;
use rstest::rstest;

use host::{Exchange, Recorder};

fn run(case: &Case) -> Result<(Trial, Vec<Exchange>)> {
    let recorder = Arc::new(Recorder::new(case.host()));
    let trial = case.run(Module::built(), &(recorder.clone() as SharedHost)).context(case.name.clone())?;
    Ok((trial, recorder.take()))
}

/// What holds for every case, whatever it expects.
fn check_promises(case: &Case, trial: &Trial) -> Result<()> {
    ensure!(case.run(&Linked, &case.host())?.answer == trial.answer, "the command gives another answer");
    let Some(answer) = trial.answer.as_ref().ok().filter(|answer| !answer.patch.is_empty()) else { return Ok(()) };
    let mut request = trial.request.clone();
    request["object"] = answer.applied_to(&request["object"])?;
    let again = Module::built().admit(&request, &case.settings, &case.host())?;
    ensure!(again.refusal.is_none() && again.patch.is_empty(), "a second pass gives {again:?}");
    Ok(())
}

fn describe(trial: &Trial, exchanges: &[Exchange]) -> Result<Vec<String>> {
    let answer = match &trial.answer {
        Ok(answer) => answer,
        Err(fault) => return Ok(vec![fault.clone()]),
    };
    let calls: Vec<_> = exchanges.iter().map(describe_call).collect();
    let mut lines = Vec::from_iter((!calls.is_empty()).then(|| format!("calls: {}", calls.join(", "))));
    lines.extend(answer.audit_annotations.iter().map(|(key, value)| format!("audit: {key}={value}")));
    lines.extend(answer.refusal.iter().map(|message| format!("message: {message}")));
    lines.extend(answer.warnings.iter().map(|warning| format!("warning: {warning}")));
    let patch = serde_json::to_value(&answer.patch)?;
    lines.extend(
        items(&patch).iter().map(|step| format!("{} {} {}", text(&step["op"]), text(&step["path"]), step["value"])),
    );
    Ok(lines)
}

fn describe_call(exchange: &Exchange) -> String {
    let verb = match exchange.query["name"].as_str() {
        Some(pod_placement::host::PROBE) => "probe",
        Some(_) => "get",
        None => "list",
    };
    format!("{verb} {}", text(&exchange.query["kind"]))
}

#[rstest]
fn gives_the_golden_answers(#[files("cases/*.yaml")] file: PathBuf) -> Result<()> {
    let (mut golden, mut failures) = (String::new(), String::new());
    for case in cases::read(&file)? {
        let (trial, exchanges) = run(&case)?;
        let mut faults = case.mismatch(&trial).context(case.name.clone())?;
        faults.extend(check_promises(&case, &trial).err().map(|error| error.to_string()));
        let block = |lines: Vec<String>| [vec![case.name.clone()], lines].concat().join("\n    ") + "\n";
        failures.extend((!faults.is_empty()).then(|| block(faults)));
        golden += &block(describe(&trial, &exchanges)?);
    }
    ensure!(failures.is_empty(), "\n{failures}");
    expect_file![file.with_extension("golden")].assert_eq(&golden);
    Ok(())
}

#[rstest]
#[ignore = "needs kwctl: make e2e-tests"]
fn kwctl_gives_the_same_answers(#[files("cases/*.yaml")] file: PathBuf) -> Result<()> {
    let cases = cases::read(&file)?;
    for case in &cases {
        let (trial, exchanges) = run(case)?;
        match (trial.answer, kwctl::run(case, &trial.request, &exchanges).context(case.name.clone())?) {
            (Err(fault), Err(complaint)) => assert!(complaint.contains(&fault), "{}: {complaint}", case.name),
            (ours, theirs) => assert_eq!(ours, theirs, "{}", case.name),
        }
    }
    println!("kwctl agrees on the {} cases of {}", cases.len(), file.display());
    Ok(())
}
