//! The settings that are compared.

use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Contender {
    NoPolicy,
    Light,
    WithoutKeepSpread,
    HighAvailability,
}

impl Contender {
    pub fn name(self) -> &'static str {
        match self {
            Self::NoPolicy => "No policy",
            Self::Light => "highAvailability: Light",
            Self::WithoutKeepSpread => "keepSpread: false",
            Self::HighAvailability => "highAvailability: true",
        }
    }

    /// Only its own instances of the policy apply here.
    pub fn namespace(self) -> String {
        format!("contender-{}", self as u8)
    }

    pub fn settings(self) -> Option<Value> {
        match self {
            Self::NoPolicy => None,
            Self::Light => Some(json!({"highAvailability": "Light"})),
            Self::WithoutKeepSpread => Some(json!({"highAvailability": true, "keepSpread": false})),
            Self::HighAvailability => Some(json!({"highAvailability": true})),
        }
    }
}
