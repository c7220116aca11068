//! One thing that the policy has to say about a request.

use std::fmt::{self, Display};

use serde::Serialize;

use crate::capacity::Shortage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    /// Advice. It never refuses a request.
    Warning,
    /// A broken rule that `onViolation: Warn` lets through.
    Violation,
    /// A broken rule that refuses the request.
    Refusal,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// Stays the same from release to release. docs/findings.md lists them.
    pub code: &'static str,
    pub severity: Severity,
    /// The field of the object that it is about, if it is about one.
    pub path: String,
    /// The setting that asked for what is missing or broken.
    pub setting: Option<String>,
    pub message: String,
    /// A second sentence, which may have to be shown apart from the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortage: Option<Box<Shortage>>,
}

impl Finding {
    pub fn warning(code: &'static str, path: String, message: String) -> Self {
        Self { code, severity: Severity::Warning, path, setting: None, message, detail: None, shortage: None }
    }

    pub fn violation(code: &'static str, path: String, message: String) -> Self {
        Self { severity: Severity::Violation, ..Self::warning(code, path, message) }
    }

    pub fn under(self, setting: impl Display) -> Self {
        Self { setting: Some(setting.to_string()), ..self }
    }

    /// The text without the detail.
    pub fn headline(&self) -> String {
        if self.path.is_empty() { self.message.clone() } else { format!("{}: {}", self.path, self.message) }
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline())?;
        self.detail.iter().try_for_each(|detail| write!(f, ". {detail}"))
    }
}
