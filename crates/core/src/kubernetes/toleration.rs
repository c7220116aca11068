//! A toleration, understood as the set of taints that it tolerates.

use std::fmt::{self, Display};

use k8s_openapi::api::core::v1 as api;

use super::Taint;
use super::names::{NOT_READY, UNREACHABLE};

/// How long the API server lets a pod stay on a failed node, unless the pod says otherwise.
const DEFAULT_FAILOVER_SECONDS: i64 = 300;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Any,
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
    Unknown(String),
}

impl Effect {
    pub fn parse(name: &str) -> Self {
        let known = [Self::Any, Self::NoSchedule, Self::NoExecute, Self::PreferNoSchedule];
        known.into_iter().find(|effect| effect.name() == name).unwrap_or_else(|| Self::Unknown(name.to_owned()))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Any => "",
            Self::NoSchedule => "NoSchedule",
            Self::PreferNoSchedule => "PreferNoSchedule",
            Self::NoExecute => "NoExecute",
            Self::Unknown(name) => name,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TolerationOperator {
    Equal,
    Exists,
    /// Such as `Gt`. It may tolerate any value, and cannot be relied on for any.
    Unknown(String),
}

impl TolerationOperator {
    pub fn parse(name: &str) -> Self {
        match name {
            "" | "Equal" => Self::Equal,
            "Exists" => Self::Exists,
            _ => Self::Unknown(name.to_owned()),
        }
    }

    fn name(&self) -> &str {
        match self {
            Self::Equal => "Equal",
            Self::Exists => "Exists",
            Self::Unknown(name) => name,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Toleration {
    /// Empty for any key.
    pub key: String,
    pub operator: TolerationOperator,
    pub value: String,
    pub effect: Effect,
    pub seconds: Option<i64>,
}

impl Toleration {
    /// Tolerates any value of `key`, for ever.
    pub fn exists(key: &str, effect: Effect) -> Self {
        Self { key: key.to_owned(), operator: TolerationOperator::Exists, value: String::new(), effect, seconds: None }
    }

    /// Whether this tolerates all that `other` does, for at least as long.
    pub fn covers(&self, other: &Self) -> bool {
        (self.key.is_empty() || self.key == other.key)
            && (self.effect == Effect::Any || self.effect == other.effect)
            && self.seconds.is_none_or(|most| other.seconds.is_some_and(|seconds| seconds <= most))
            && match self.operator {
                TolerationOperator::Exists => true,
                TolerationOperator::Equal => other.only_value() == Some(&self.value),
                TolerationOperator::Unknown(_) => false,
            }
    }

    /// Whether some taint may be tolerated by both.
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.key.is_empty() || other.key.is_empty() || self.key == other.key)
            && (self.effect == Effect::Any || other.effect == Effect::Any || self.effect == other.effect)
            && self.only_value().zip(other.only_value()).is_none_or(|(mine, theirs)| mine == theirs)
    }

    pub fn may_tolerate(&self, taint: &Taint<'_>) -> bool {
        (self.key.is_empty() || self.key == *taint.key)
            && (self.effect == Effect::Any || self.effect.name() == &*taint.effect)
            && self.only_value().is_none_or(|value| value == &*taint.value)
    }

    /// Whether they differ at most in their seconds.
    pub fn is_for_same_taints(&self, other: &Self) -> bool {
        self.untimed() == other.untimed()
    }

    /// All of it but the seconds.
    pub fn untimed(&self) -> impl Ord + '_ {
        (&self.key, &self.operator, &self.value, &self.effect)
    }

    pub fn is_everything(&self) -> bool {
        self.covers(&Self::exists("", Effect::Any))
    }

    /// Whether this decides how long a pod stays on a failed node.
    pub fn is_failover(&self) -> bool {
        self.effect == Effect::NoExecute && self.value.is_empty() && [NOT_READY, UNREACHABLE].contains(&&*self.key)
    }

    /// What the API server gives a Pod that does not say how long it stays on a node with this taint.
    pub fn api_server_default(key: &str) -> Self {
        Self { seconds: Some(DEFAULT_FAILOVER_SECONDS), ..Self::exists(key, Effect::NoExecute) }
    }

    pub fn is_api_server_default(&self) -> bool {
        self.seconds == Some(DEFAULT_FAILOVER_SECONDS)
            && self.operator == TolerationOperator::Exists
            && self.is_failover()
    }

    fn only_value(&self) -> Option<&str> {
        (self.operator == TolerationOperator::Equal).then_some(&self.value)
    }
}

impl From<api::Toleration> for Toleration {
    fn from(given: api::Toleration) -> Self {
        Self {
            key: given.key.unwrap_or_default(),
            operator: TolerationOperator::parse(given.operator.as_deref().unwrap_or_default()),
            value: given.value.unwrap_or_default(),
            effect: Effect::parse(given.effect.as_deref().unwrap_or_default()),
            seconds: given.toleration_seconds,
        }
    }
}

impl From<&Toleration> for api::Toleration {
    fn from(toleration: &Toleration) -> Self {
        let unless_empty = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        Self {
            key: unless_empty(&toleration.key),
            operator: unless_empty(toleration.operator.name()),
            value: unless_empty(&toleration.value),
            effect: unless_empty(toleration.effect.name()),
            toleration_seconds: toleration.seconds,
        }
    }
}

/// In the syntax of `kubectl taint`, with `*` for any key. The record stores this text.
impl Display for Toleration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.key.is_empty() { "*" } else { &self.key })?;
        match &self.operator {
            TolerationOperator::Equal => write!(f, "={}", self.value)?,
            TolerationOperator::Unknown(name) => write!(f, " {name} {}", self.value)?,
            TolerationOperator::Exists => {}
        }
        if self.effect != Effect::Any {
            write!(f, ":{}", self.effect.name())?;
        }
        self.seconds.map_or(Ok(()), |seconds| write!(f, " for {seconds}s"))
    }
}
