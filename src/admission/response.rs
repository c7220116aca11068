//! The answer to the host, and the one place where findings are capped and joined. The SDK's own response
//! type would need the mutated object parsed in full.

use std::collections::BTreeMap;

use pod_placement_core::message::{counted, one_line};
use pod_placement_core::{Decision, Error, Finding, Severity};
use serde::Serialize;

use pod_placement_core::json::Json;

/// The audit annotation that lists the matching overrides, separated by commas.
pub const OVERRIDES_ANNOTATION: &str = "overrides";
pub const LONGEST_REFUSAL: usize = 700;

const MOST_LISTED: usize = 10;
/// The API server may cut a longer warning.
const LONGEST_WARNING: usize = 256;
/// Room for the edits and messages, so that the response is written without being moved.
const USUAL_GROWTH: usize = 2048;

/// What the user of `kubectl` reads.
#[derive(Default, Serialize)]
pub struct Messages {
    #[serde(rename = "message", skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl Messages {
    pub fn of(findings: &[Finding]) -> Self {
        let those = |severity| findings.iter().filter(|it| it.severity == severity).collect::<Vec<_>>();
        let refusals = those(Severity::Refusal);
        let listed = capped(&refusals, "violation", |finding| vec![one_line(&finding.to_string(), LONGEST_REFUSAL)]);
        Self {
            refusal: match refusals.len() {
                0 | 1 => listed.into_iter().next(),
                count => Some(format!("{count} violations: {}", listed.join(" | "))),
            },
            warnings: [("violation", Severity::Violation), ("warning", Severity::Warning)]
                .into_iter()
                .flat_map(|(noun, severity)| capped(&those(severity), noun, as_warnings))
                .collect(),
        }
    }
}

fn capped(findings: &[&Finding], noun: &str, lines: fn(&Finding) -> Vec<String>) -> Vec<String> {
    let unlisted = findings.len().saturating_sub(MOST_LISTED) as u64;
    let rest = (unlisted > 0).then(|| format!("and {}", counted(unlisted, &format!("more {noun}"))));
    findings.iter().take(MOST_LISTED).flat_map(|finding| lines(finding)).chain(rest).collect()
}

fn as_warnings(finding: &Finding) -> Vec<String> {
    let lines = match (finding.to_string(), &finding.detail) {
        (whole, Some(detail)) if whole.len() > LONGEST_WARNING => vec![finding.headline(), detail.clone()],
        (whole, _) => vec![whole],
    };
    lines.iter().map(|line| one_line(line, LONGEST_WARNING)).collect()
}

#[derive(Default, Serialize)]
pub struct Response<'a> {
    accepted: bool,
    #[serde(flatten)]
    messages: Messages,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    audit_annotations: BTreeMap<&'static str, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mutated_object: Option<Json<'a>>,
}

impl<'a> Response<'a> {
    pub fn new(decision: &Decision, mutated_object: Option<Json<'a>>) -> Self {
        let mut audit_annotations = BTreeMap::new();
        if !decision.overrides.is_empty() {
            audit_annotations.insert(OVERRIDES_ANNOTATION, decision.overrides.join(","));
        }
        Self {
            accepted: !decision.is_refusal(),
            messages: Messages::of(&decision.findings),
            audit_annotations,
            mutated_object,
        }
    }

    /// Refuses a request that could not be judged.
    pub fn failure(error: &Error) -> Self {
        let refusal = Some(one_line(&error.to_string(), LONGEST_REFUSAL));
        Self { messages: Messages { refusal, warnings: Vec::new() }, ..Self::default() }
    }

    pub fn to_bytes(&self, payload_size: usize) -> Vec<u8> {
        let object_size = if self.mutated_object.is_some() { payload_size } else { 0 };
        let mut bytes = Vec::with_capacity(object_size + USUAL_GROWTH);
        serde_json::to_writer(&mut bytes, self).expect("text and JSON can always be written to memory");
        bytes
    }
}
