//! The host's side of a call to the policy.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use json_patch::Patch;
use kubewarden_policy_sdk::response::ValidationResponse;
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use pod_placement::host::Host;
use serde::Serialize;
use serde_json::Value;

/// Whatever answers the policy's questions about the cluster.
pub type SharedHost = Arc<dyn Host + Send + Sync>;

/// The policy, however it is run.
pub trait Policy: Sync {
    /// Makes one waPC call.
    fn call(&self, operation: &str, payload: &[u8], host: Option<&SharedHost>) -> Result<Vec<u8>>;

    /// Why the settings are invalid, if they are.
    fn fault_in(&self, settings: &Value) -> Result<Option<String>> {
        let response = self.call("validate_settings", &serde_json::to_vec(settings)?, None)?;
        let verdict: SettingsValidationResponse = serde_json::from_slice(&response)?;
        Ok((!verdict.valid).then(|| verdict.message.unwrap_or_default()))
    }

    /// Runs an AdmissionRequest, and turns the returned object into a patch as Kubewarden does.
    fn admit(&self, request: &Value, settings: &Value, host: &SharedHost) -> Result<Answer> {
        #[derive(Serialize)]
        struct Payload<'a> {
            request: &'a Value,
            settings: &'a Value,
        }
        let response = self.call("validate", &serde_json::to_vec(&Payload { request, settings })?, Some(host))?;
        let response: ValidationResponse = serde_json::from_slice(&response)?;
        Ok(Answer {
            refusal: (!response.accepted).then(|| response.message.unwrap_or_default()),
            warnings: response.warnings.unwrap_or_default(),
            audit_annotations: response.audit_annotations.unwrap_or_default(),
            patch: response
                .mutated_object
                .map(|after| json_patch::diff(&request["object"], &after))
                .unwrap_or_default(),
        })
    }
}

/// What the API server is told.
#[derive(Debug, Default, PartialEq)]
pub struct Answer {
    /// Why the request is refused, if it is.
    pub refusal: Option<String>,
    /// Shown to whoever made the request.
    pub warnings: Vec<String>,
    /// Written to the audit log.
    pub audit_annotations: HashMap<String, String>,
    /// Empty if nothing changes.
    pub patch: Patch,
}

impl Answer {
    /// The object with the patch applied.
    pub fn applied_to(&self, object: &Value) -> Result<Value> {
        let mut patched = object.clone();
        json_patch::patch(&mut patched, &self.patch)?;
        Ok(patched)
    }
}

/// The policy's library, linked into this program.
pub struct Linked;

impl Policy for Linked {
    fn call(&self, operation: &str, payload: &[u8], host: Option<&SharedHost>) -> Result<Vec<u8>> {
        match operation {
            "validate_settings" => Ok(pod_placement::validate_settings(payload)),
            _ => Ok(pod_placement::validate(payload, &**host.context("validate needs a host")?)),
        }
    }
}
