//! A pod's placement rules, and who gave it each.

use anyhow::Result;
use pod_placement_core::edit::RuleAt;
use pod_placement_core::kubernetes::{Kind, Pod, Toleration};
use pod_placement_core::{Decision, Finding, Severity, record};
use serde::Serialize;

use crate::report::outlook::{Cohort, Drift};
use crate::report::survey::Survey;

#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rules {
    /// Where a template makes several kinds of replica, the first of this kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ordinal: Option<u32>,
    pub exemption: Option<String>,
    pub overrides: Vec<String>,
    pub rules: Vec<Rule>,
    /// What a new pod would get, and this one lacks.
    pub missing: Vec<Rule>,
    /// What the policy would say of a new pod.
    pub findings: Vec<Finding>,
}

#[derive(PartialEq, Serialize)]
pub struct Rule {
    pub rule: String,
    pub from: Giver,
    pub setting: Option<String>,
    /// Whether a new pod would not get it.
    pub stale: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Giver {
    Author,
    Policy,
    Kubernetes,
}

impl Rules {
    pub fn of_running(cohort: &Cohort<'_>, survey: &Survey<'_>) -> Result<Self> {
        let running = cohort.replicas[0].pod()?;
        let mut rules = list(&running);
        let Some(settings) = &survey.material.settings else { return Ok(Self { rules, ..Self::default() }) };
        if let Some(exemption) = cohort.audit(settings, survey)?.exemption {
            return Ok(Self { rules, exemption: Some(exemption.to_string()), ..Self::default() });
        }
        cohort.with_successor(settings, survey, |successor| {
            let stale = successor.stale(&running);
            for rule in rules.iter_mut().filter(|rule| rule.from == Giver::Policy) {
                rule.stale = stale.iter().any(|drift| drift.rule == rule.rule);
            }
            let added = |Drift { rule, setting, .. }| Rule { setting: Some(setting), ..Rule::new(rule, Giver::Policy) };
            let missing = successor.missing(&running).into_iter().map(added).collect();
            Ok(Self { rules, missing, ..Self::from(successor.decision) })
        })
    }

    /// `pod` is as it would leave admission.
    pub fn of_template(pod: &Pod<'_>, ordinal: Option<u32>, overrides: &[String], decision: &Decision) -> Self {
        Self { ordinal, rules: list(pod), overrides: overrides.to_vec(), ..Self::from(decision) }
    }

    pub fn is_refused(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Refusal)
    }
}

impl From<&Decision> for Rules {
    fn from(decision: &Decision) -> Self {
        Self {
            exemption: decision.exemption.as_ref().map(ToString::to_string),
            overrides: decision.overrides.clone(),
            findings: decision.findings.clone(),
            ..Self::default()
        }
    }
}

impl Rule {
    fn new(rule: String, from: Giver) -> Self {
        Self { rule, from, setting: None, stale: false }
    }
}

fn list(pod: &Pod<'_>) -> Vec<Rule> {
    let is_daemon = pod.source() == Kind::Pod && pod.is_owned_by(Kind::DaemonSet);
    let is_built_in =
        |it: &Toleration| it.is_api_server_default() || (is_daemon && it.key.starts_with("node.kubernetes.io/"));
    let recordable = record::rules(pod).into_iter().map(|record::Rule { at, text, added_by }| {
        let from = match at {
            _ if added_by.is_some() => Giver::Policy,
            RuleAt::Toleration(index) if is_built_in(&pod.tolerations[index]) => Giver::Kubernetes,
            _ => Giver::Author,
        };
        Rule { setting: added_by.map(str::to_owned), ..Rule::new(text, from) }
    });

    // The policy adds none of these.
    let selector = pod.nodes.selector.iter().map(|(key, value)| format!("nodeSelector {key}={value}"));
    let node_name = pod.node_name().filter(|_| pod.source() != Kind::Pod).map(|name| format!("nodeName {name}"));
    let affinity = pod.affinity.iter().map(|term| {
        let strength = if term.rule.is_hard() { "required" } else { "preferred" };
        format!("{strength} affinity on {} to {term}", term.rule.topology_key)
    });
    let by_name = pod.nodes.required.iter().flatten().flat_map(|term| &term.fields).filter(|_| !is_daemon);
    let others = selector.chain(node_name).chain(by_name.map(|it| format!("nodes with {it}"))).chain(affinity);

    let mut rules: Vec<_> = others.map(|rule| Rule::new(rule, Giver::Author)).chain(recordable).collect();
    rules.sort_by_key(|rule| rule.from);
    rules
}
