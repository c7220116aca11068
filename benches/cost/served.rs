//! The same three modules behind Kubewarden's own policy-server, over HTTP on loopback.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use pod_placement_e2e::PolicyServer;
use pod_placement_e2e::samples::{self, SIZES, Sample};
use serde_json::{Map, json};

use crate::medians;

pub fn report(program: &Path, modules: &[(&str, PathBuf); 3]) -> Result<()> {
    let mut policies = Map::new();
    for (row, Sample { settings, .. }) in samples::requests(0).into_iter().enumerate() {
        for (column, (_, path)) in modules.iter().enumerate() {
            let policy = json!({"module": path, "allowedToMutate": true, "settings": settings});
            policies.insert(format!("p{row}-{column}"), policy);
        }
    }
    let mut command = Command::new(program);
    command.env("KUBECONFIG", "none").arg("--ignore-kubernetes-connection-failure");
    let server = PolicyServer::start(&mut command, policies)?;
    let client = ureq::Agent::config_builder().proxy(None).build().new_agent();

    println!(
        "\n| Request, through policy-server | Size | Time | Echo | SDK | Time / echo |\n| --- |{}",
        " ---: |".repeat(5)
    );
    // policy-server refuses a body of over 2 MiB, which an update of the largest object is.
    for (size, bytes) in SIZES {
        for (row, Sample { name, request, .. }) in samples::requests(bytes).into_iter().enumerate() {
            let body =
                json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string();
            if body.len() > 2 << 20 {
                continue;
            }
            let run = |column: usize| {
                let post = client.post(format!("http://127.0.0.1:{}/validate/p{row}-{column}", server.port));
                let answer = post.content_type("application/json").send(&body)?.into_body().read_to_string()?;
                ensure!(answer.contains(r#""allowed":true"#) || answer.contains("allowNodeName"), "{answer}");
                Ok(())
            };
            let [ours, echo] = medians(Duration::from_secs(2), run)?;
            let [sdk] = medians(Duration::from_millis(500), |_| run(2))?;
            println!("| {name} | {size} | {ours:.1?} | {echo:.1?} | {sdk:.1?} | {:.2} |", ours.div_duration_f64(echo));
        }
    }
    Ok(())
}
