//! What a case expects. What happened is put in the same form, so that the two can be compared as text.

use anyhow::{Context, Result, ensure};
use pod_placement::OVERRIDES_ANNOTATION;
use pod_placement_core::kubernetes::{Labels, Node, Object};
use pod_placement_core::{json, record};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

use super::Trial;
use crate::diff;
use crate::kubewarden::Answer;
use crate::request::{kind_of, template_of, text};

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
enum Outcome {
    Unchanged,
    Changed,
    /// Whether or not it is changed too.
    Warned,
    Refused,
    /// The settings are.
    Invalid,
}

/// A field that is left out is not compared.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Expectation {
    outcome: Outcome,
    #[serde(default, deserialize_with = "one_or_more", skip_serializing_if = "Option::is_none")]
    says: Option<Vec<String>>,
    #[serde(default, deserialize_with = "one_or_more", skip_serializing_if = "Option::is_none")]
    overrides: Option<Vec<String>>,
    #[serde(default, deserialize_with = "one_or_more", skip_serializing_if = "Option::is_none")]
    adds: Option<Vec<String>>,
    #[serde(default, deserialize_with = "one_or_more", skip_serializing_if = "Option::is_none")]
    runs_on: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Value>,
}

impl Expectation {
    /// An outcome alone may stand for the map.
    pub fn read(given: &Value) -> Result<Self> {
        Ok(serde_json::from_value(if given.is_string() { json!({"outcome": given}) } else { given.clone() })?)
    }

    pub fn mismatch(&self, trial: &Trial, cluster: &[Value]) -> Result<Vec<String>> {
        let (outcome, messages) = (outcome_of(trial), messages_of(trial));
        let (sent, no_answer) = (&trial.request["object"], Answer::default());
        let answer = trial.answer.as_ref().unwrap_or(&no_answer);
        let result = answer.applied_to(sent)?;
        ensure!(
            kind_of(sent).is_mutated()
                || sent["kind"] == "Binding"
                || !(self.outcome == Outcome::Changed || self.adds.is_some() || self.runs_on.is_some()),
            "the policy changes the pods of a {}, and not its template; add replica: 0 to test the first pod",
            text(&sent["kind"]).escape_debug()
        );

        let is_said = |words: &&String| messages.iter().any(|message| message.contains(*words));
        let overrides = answer.audit_annotations.get(OVERRIDES_ANNOTATION).into_iter().flat_map(|it| it.split(','));
        let actual = Self {
            outcome,
            says: self.says.as_ref().map(|words| words.iter().filter(is_said).cloned().collect()),
            overrides: self.overrides.as_ref().map(|_| sorted(overrides.map(str::to_owned))),
            adds: self.adds.as_ref().map(|_| recorded_rules(&result)).transpose()?,
            runs_on: self.runs_on.as_ref().map(|_| admitting_nodes(&result, cluster)).transpose()?,
            result: self.result.as_ref().map(|expected| as_far_as(expected, &result)),
        };
        let (expected, actual) = (serde_saphyr::to_string(self)?, serde_saphyr::to_string(&actual)?);
        if expected == actual {
            return Ok(Vec::new());
        }
        let heading = ["--- expected", "+++ got"].map(str::to_owned);
        let said = messages.iter().map(|message| format!("The policy said: {message}"));
        Ok(heading.into_iter().chain(diff::lines(&expected, &actual)).chain(said).collect())
    }
}

fn outcome_of(trial: &Trial) -> Outcome {
    match &trial.answer {
        Err(_) => Outcome::Invalid,
        Ok(answer) if answer.refusal.is_some() => Outcome::Refused,
        Ok(answer) if !answer.warnings.is_empty() => Outcome::Warned,
        Ok(answer) if !answer.patch.is_empty() => Outcome::Changed,
        Ok(_) => Outcome::Unchanged,
    }
}

fn messages_of(trial: &Trial) -> Vec<String> {
    match &trial.answer {
        Err(fault) => vec![fault.clone()],
        Ok(answer) => answer.refusal.iter().chain(&answer.warnings).cloned().collect(),
    }
}

fn recorded_rules(object: &Value) -> Result<Vec<String>> {
    let written = template_of(object)["metadata"]["annotations"].to_string();
    let annotations: Labels<'_> = json::parse(&written)?;
    Ok(sorted(record::lines(&annotations).map(|(rule, _)| rule.to_owned())))
}

/// By labels and taints alone.
fn admitting_nodes(object: &Value, cluster: &[Value]) -> Result<Vec<String>> {
    let raw = to_raw_value(object)?;
    let typed = Object::read(kind_of(object), &raw)?;
    let pod = typed.pod("")?;
    let tolerations = [pod.tolerations.clone(), pod.built_in_tolerations()].concat();
    let mut names = Vec::new();
    for written in cluster.iter().filter(|each| each["kind"] == "Node").map(Value::to_string) {
        let node: Node<'_> = json::parse(&written).context("a Node")?;
        let is_tolerated = node.taints.iter().all(|taint| tolerations.iter().any(|each| each.may_tolerate(taint)));
        names.extend((is_tolerated && pod.nodes.mismatch(&node).is_none()).then(|| String::from(&*node.name)));
    }
    Ok(sorted(names))
}

/// `actual`, with only the fields that `expected` has. A list keeps all of its items.
fn as_far_as(expected: &Value, actual: &Value) -> Value {
    match (expected, actual) {
        (Value::Object(fields), Value::Object(_)) => {
            fields.iter().map(|(key, value)| (key.clone(), as_far_as(value, &actual[key]))).collect()
        }
        (Value::Array(_), Value::Array(items)) => {
            items.iter().enumerate().map(|(index, item)| as_far_as(&expected[index], item)).collect()
        }
        _ => actual.clone(),
    }
}

fn sorted(items: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

/// Their order never matters.
fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Strings {
        One(String),
        More(Vec<String>),
    }
    Ok(Some(match Strings::deserialize(deserializer)? {
        Strings::One(only) => vec![only],
        Strings::More(items) => sorted(items),
    }))
}
