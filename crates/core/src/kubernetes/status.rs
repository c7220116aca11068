//! The phase and conditions in an object's `status`.

use serde::Deserialize;

use crate::json::Text;

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Status<'a> {
    pub phase: Text<'a>,
    conditions: Denied<'a>,
}

/// The types of the conditions that are false. Most objects have none, and then take no memory for them.
#[derive(Default, Deserialize)]
#[serde(from = "Option<Vec<Condition<'a>>>", bound = "'de: 'a")]
struct Denied<'a>(Vec<Text<'a>>);

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Condition<'a> {
    r#type: Text<'a>,
    status: Text<'a>,
}

impl<'a> From<Option<Vec<Condition<'a>>>> for Denied<'a> {
    fn from(conditions: Option<Vec<Condition<'a>>>) -> Self {
        Self(conditions.into_iter().flatten().filter(|each| &*each.status == "False").map(|each| each.r#type).collect())
    }
}

impl Status<'_> {
    pub(super) fn denies(&self, condition: &str) -> bool {
        self.conditions.0.iter().any(|each| **each == *condition)
    }
}
