//! The answer to the host. The SDK's own type would need the mutated object parsed in full.

use serde::Serialize;

use crate::findings::{Findings, LONGEST_VIOLATION};
use crate::json::Json;
use crate::message::one_line;
use crate::settings::OnViolation;

/// The audit annotation that lists the matching overrides, separated by commas.
pub const OVERRIDES_ANNOTATION: &str = "overrides";

/// Room for the edits and messages, so that the response is written without being moved.
const USUAL_GROWTH: usize = 2048;

#[derive(Default, Serialize)]
pub struct Response<'a> {
    accepted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    audit_annotations: Option<Json<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mutated_object: Option<Json<'a>>,
}

impl<'a> Response<'a> {
    pub fn pass() -> Self {
        Self { accepted: true, ..Self::default() }
    }

    /// Refuses a request that could not be judged.
    pub fn failure(message: &str) -> Self {
        Self { message: Some(one_line(message, LONGEST_VIOLATION)), ..Self::default() }
    }

    pub fn verdict(findings: &Findings, on_violation: OnViolation) -> Self {
        let (message, mut warnings) = match on_violation {
            OnViolation::Deny => (findings.refusal(), Vec::new()),
            OnViolation::Warn => (None, findings.violations_as_warnings()),
        };
        warnings.extend(findings.warnings());
        Self { accepted: message.is_none(), message, warnings, ..Self::default() }
    }

    pub fn with_object(self, mutated: Option<Json<'a>>) -> Self {
        Self { mutated_object: mutated.filter(|_| self.accepted), ..self }
    }

    pub fn with_overrides(self, names: &[&str]) -> Self {
        let listed = (!names.is_empty()).then(|| Json::Text(names.join(",").into()));
        Self { audit_annotations: listed.map(|names| Json::Object(vec![(OVERRIDES_ANNOTATION.into(), names)])), ..self }
    }

    pub fn to_bytes(&self, payload_size: usize) -> Vec<u8> {
        let object_size = if self.mutated_object.is_some() { payload_size } else { 0 };
        let mut bytes = Vec::with_capacity(object_size + USUAL_GROWTH);
        serde_json::to_writer(&mut bytes, self).expect("text and JSON can always be written to memory");
        bytes
    }
}
