//! Asks the core for its typed findings, and checks that the policy says the same.

use std::sync::Arc;

use anyhow::{Result, ensure};
use pod_placement::Messages;
use pod_placement_cli::request::{kind_of, text};
use pod_placement_core::cluster::{Snapshot, Stored};
use pod_placement_core::kubernetes::Object;
use pod_placement_core::{Action, Finding, Request, Settings, User, decide};
use pod_placement_harness::{OfflineCluster, Policy, SharedHost, request};
use pod_placement_model::shortage::Scenario;
use serde_json::Value;
use serde_json::value::to_raw_value;

/// `pods` are those that the workload already has.
pub fn findings(scenario: &Scenario, pods: &[Value], policy: &dyn Policy) -> Result<Vec<Finding>> {
    let objects: Vec<_> = scenario.nodes.iter().chain(&scenario.others).chain(pods).collect();
    let findings = from_the_core(scenario, &objects)?;

    let mut request = request::create(scenario.workload.clone(), &scenario.name, Some("dev"));
    if let Some(before) = &scenario.before {
        request = request::update(request, before.clone());
    }
    let host: SharedHost = Arc::new(OfflineCluster::new(objects));
    let answer = policy.admit(&request, &scenario.settings(), &host)?;
    let Messages { refusal, warnings } = Messages::of(&findings);
    ensure!((&answer.refusal, &answer.warnings) == (&refusal, &warnings), "{answer:?} is not {warnings:?}");
    Ok(findings)
}

fn from_the_core(scenario: &Scenario, objects: &[&Value]) -> Result<Vec<Finding>> {
    let (namespace, kind) = (&*scenario.name, kind_of(&scenario.workload));
    let texts = objects.iter().map(to_raw_value).collect::<Result<Vec<_>, _>>()?;
    let stored = objects.iter().zip(&texts).map(|(object, json)| Stored {
        kind: text(&object["kind"]),
        namespace,
        name: text(&object["metadata"]["name"]),
        json,
    });
    let cluster: Snapshot<'_> = stored.collect();

    let before = scenario.before.as_ref();
    let (new, old) = (to_raw_value(&scenario.workload)?, before.map(to_raw_value).transpose()?);
    let (new, old) = (&Object::read(kind, &new)?, old.as_deref().map(|json| Object::read(kind, json)).transpose()?);
    let action = match &old {
        None => Action::Create(new),
        Some(old) if scenario.is_rollout() => Action::Update { old, new },
        Some(old) => Action::Resize { old, new },
    };
    let settings = Settings::parse(&scenario.settings().to_string())?;
    Ok(decide(&Request { namespace, user: User::named("dev"), action }, &settings, &cluster)?.findings)
}
