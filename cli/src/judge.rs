//! Asks the policy about one object. The command asks the core, and the demo asks `policy.wasm`.

use anyhow::Result;
use json_patch::Patch;
use pod_placement::Messages;
use pod_placement_core::kubernetes::Object;
use pod_placement_core::{Action, Cluster, Decision, Error, Finding, Request, Settings, Severity, User, decide};
use serde_json::Value;
use serde_json::value::to_raw_value;

use crate::request::kind_of;

pub struct Question<'a> {
    pub object: &'a Value,
    /// Makes it an update to the template.
    pub old: Option<&'a Value>,
    pub namespace: &'a str,
    /// None makes it a background audit.
    pub user: Option<&'a str>,
    /// Which replica of its workload a Pod is, if it stands for one.
    pub ordinal: Option<u32>,
}

#[derive(Default)]
pub struct Verdict {
    pub refusal: Option<String>,
    pub warnings: Vec<String>,
    /// Empty if nothing changes.
    pub patch: Patch,
    /// The module tells only its `overrides`.
    pub decision: Decision,
}

pub trait Judge: Sync {
    /// An object that cannot be read is an error.
    fn judge(&self, question: &Question<'_>) -> Result<Verdict>;
}

pub struct Native<'a> {
    pub settings: &'a Settings,
    pub cluster: &'a (dyn Cluster + Sync),
}

impl Judge for Native<'_> {
    fn judge(&self, question: &Question<'_>) -> Result<Verdict> {
        let kind = kind_of(question.object);
        let (json, old_json) = (to_raw_value(question.object)?, question.old.map(to_raw_value).transpose()?);
        let new = &Object::read(kind, &json)?;
        let old = old_json.as_deref().map(|json| Object::read(kind, json)).transpose()?;
        let action = match (&old, question.ordinal) {
            (Some(old), _) => Action::Update { old, new },
            (None, Some(ordinal)) => Action::CreateReplica { pod: new, ordinal },
            (None, None) => Action::Create(new),
        };
        let request =
            Request { namespace: question.namespace, user: User::named(question.user.unwrap_or_default()), action };
        let decision = match decide(&request, self.settings, self.cluster) {
            Ok(decision) => decision,
            Err(Error::Object(fault)) => return Err(fault.into()),
            Err(error) => {
                let finding = Finding::violation("not-judged", String::new(), error.to_string());
                Decision { findings: vec![Finding { severity: Severity::Refusal, ..finding }], ..Decision::default() }
            }
        };
        let patch = match decision.edits.is_empty() || decision.is_refusal() {
            true => Patch::default(),
            false => json_patch::diff(
                question.object,
                &serde_json::from_str(&pod_placement::edited(json.get(), kind, &decision.edits)?)?,
            ),
        };
        let Messages { refusal, warnings } = Messages::of(&decision.findings);
        Ok(Verdict { refusal, warnings, patch, decision })
    }
}
