//! What the readers of both formats find in a file.

use std::borrow::Cow;

use serde_json::Value;
use serde_json::value::RawValue;

use super::manifest::is_looked_at;
use super::{LeftOut, Omission, Origin};

pub enum Part {
    Read(Item),
    Broken(Broken),
}

/// A document, or one item of a list.
pub struct Item {
    pub line: u64,
    /// Trees for a whole cluster would take many times the memory of this text.
    pub json: Cow<'static, RawValue>,
    /// The API server states the type once for a whole DeploymentList.
    pub implied: Type,
}

/// Each is empty if it is not known.
#[derive(Clone, Default)]
pub struct Type {
    pub api_version: String,
    pub kind: String,
}

impl Type {
    /// The type of its items, if this is a list's.
    pub fn of_items(&self) -> Option<Self> {
        let kind = self.kind.strip_suffix("List")?;
        Some(if kind.is_empty() { Self::default() } else { Self { kind: kind.into(), ..self.clone() } })
    }
}

impl Item {
    pub fn value(&self) -> serde_json::Result<Value> {
        let mut value: Value = serde_json::from_str(self.json.get())?;
        if let Some(fields) = value.as_object_mut().filter(|_| !self.implied.kind.is_empty()) {
            fields.entry("kind").or_insert_with(|| self.implied.kind.clone().into());
            fields.entry("apiVersion").or_insert_with(|| self.implied.api_version.clone().into());
        }
        Ok(value)
    }
}

/// A document that does not parse.
pub struct Broken {
    /// Of the fault.
    pub line: u64,
    pub cause: String,
    pub text: &'static str,
}

impl Broken {
    /// With no structure to go by, its words must tell whether it was meant as a manifest that matters.
    pub fn left_out(&self, origin: Origin) -> LeftOut {
        if is_templated(self.text) {
            return LeftOut::Skipped(Omission { origin, reason: "a template that has not been rendered".into() });
        }
        let words = || self.text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let kind = words().skip_while(|&word| word != "kind").nth(1);
        let has = |wanted| words().any(|word| word == wanted);
        let has_template = kind != Some("CustomResourceDefinition") && has("template") && has("containers");
        match has("apiVersion") && (kind.is_some_and(is_looked_at) || has_template) {
            true => LeftOut::Unreadable(Omission { origin, reason: self.cause.clone() }),
            false => {
                LeftOut::Skipped(Omission { origin, reason: format!("not a workload's manifest: {}", self.cause) })
            }
        }
    }
}

/// Whether Go's or Jinja's braces stand outside any string, comment or block of text.
fn is_templated(text: &str) -> bool {
    let mut block_indent = None;
    text.lines().filter(|line| !line.trim().is_empty()).any(|line| {
        let indent = line.len() - line.trim_start().len();
        if block_indent.is_some_and(|opened_at| indent > opened_at) {
            return false;
        }
        block_indent = line.trim_end().trim_end_matches(['-', '+']).ends_with(['|', '>']).then_some(indent);
        let bare = line.split(['"', '\'', '#']).next().unwrap_or_default();
        bare.contains("{{") || bare.contains("{%")
    })
}

pub fn count_lines(text: &str) -> u64 {
    text.bytes().filter(|&byte| byte == b'\n').count() as u64
}
