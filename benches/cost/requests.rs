//! The module beside one that only echoes the object, and one written in the SDK's usual way.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use kubewarden_policy_sdk::response::ValidationResponse;
use pod_placement_e2e::samples::{self, SIZES, Sample};
use pod_placement_e2e::{Meter, Module};
use pod_placement_harness::Policy;
use serde_json::{Value, json};

use crate::{fuel, mebibytes, medians};

pub fn report(paths: &[(&str, PathBuf); 3]) -> Result<()> {
    let (mut modules, mut meters) = (Vec::new(), Vec::new());
    println!("| Module | Size | Compile time |\n| --- | ---: | ---: |");
    for (name, path) in paths {
        let start = Instant::now();
        modules.push(Module::load(path)?);
        println!("| {name} | {} KB | {:.0?} |", std::fs::metadata(path)?.len() / 1000, start.elapsed());
        meters.push(Meter::load(path)?);
    }

    let host = samples::cluster(0);
    let Sample { request, settings, .. } = &samples::requests(0)[0];
    let edit = |module: &Module| module.admit(request, settings, &host).map(|answer| answer.patch);
    ensure!(edit(&modules[0])? == edit(&modules[2])?, "the SDK module does not make the same edit");

    println!(
        "\n| Request | Size | Time | Echo | SDK | Time / echo | Fuel | Echo | SDK | SDK / fuel | Memory | Echo | SDK |"
    );
    println!("| --- |{}", " ---: |".repeat(12));
    for (size, bytes) in SIZES {
        for Sample { name, request, settings } in samples::requests(bytes) {
            let body = json!({"request": request}).to_string();
            let run = |index: usize| whole_request(&modules[index], &body, &settings);
            // Apart, because the SDK module's large heap would empty the caches for whichever ran next.
            let [ours, echo] = medians(Duration::from_secs(2), run)?;
            let [sdk] = medians(Duration::from_millis(500), |_| run(2))?;
            let costs = meters
                .iter()
                .map(|meter| meter.admit(&request, &settings, &host).map(|_| meter.last()))
                .collect::<Result<Vec<_>>>()?;
            println!(
                "| {name} | {size} | {ours:.1?} | {echo:.1?} | {sdk:.1?} | {:.2} | {} | {:.1} | {} |",
                ours.div_duration_f64(echo),
                costs.iter().map(|cost| fuel(cost.fuel)).collect::<Vec<_>>().join(" | "),
                costs[2].fuel as f64 / costs[0].fuel as f64,
                costs.iter().map(|cost| mebibytes(cost.memory)).collect::<Vec<_>>().join(" | "),
            );
        }
    }
    Ok(())
}

/// The steps that policy-server takes from an AdmissionReview's bytes to its answer, copies included.
/// HTTP and TLS would add the same time to every module, so leaving them out is the harder test.
fn whole_request(module: &Module, body: &str, settings: &Value) -> Result<()> {
    let review: Value = serde_json::from_str(body)?;
    let request = serde_json::to_value(&review["request"])?;
    let payload = json!({"request": review["request"], "settings": settings}).to_string();
    let response: ValidationResponse = serde_json::from_slice(&module.call("validate", payload.as_bytes(), None)?)?;
    let patch = response.mutated_object.clone().map(|mutated| json_patch::diff(&request["object"], &mutated));
    black_box(BASE64_STANDARD.encode(serde_json::to_string(&patch)?));
    Ok(())
}
