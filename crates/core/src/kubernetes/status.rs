//! The phase and conditions in an object's `status`.

use serde::Deserialize;

use crate::json::Text;

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub(super) struct Status<'a> {
    pub phase: Text<'a>,
    conditions: Option<Vec<Condition<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Condition<'a> {
    r#type: Text<'a>,
    status: Text<'a>,
}

impl Status<'_> {
    pub(super) fn denies(&self, condition: &str) -> bool {
        self.conditions.iter().flatten().any(|each| &*each.r#type == condition && &*each.status == "False")
    }
}
