//! The `tolerations` settings, in short and in full form.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::loose::{EMPTY_LIST, Scalar, choose};
use crate::fault::ensure;
use crate::kubernetes::syntax::{check_label_key, check_label_value};
use crate::kubernetes::{Effect, Toleration, TolerationOperator};
use crate::message::Quoted;
use crate::{Fault, Within};

pub const MOST_TOLERATIONS: usize = 1000;
pub const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
pub const OPERATORS: [&str; 2] = ["Equal", "Exists"];

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Tolerations {
    /// Tolerations to give each pod.
    pub add: Option<TolerationList>,
    /// All that a pod may tolerate, beyond the built-in tolerations and `add`. Default: anything.
    pub allow: Option<TolerationList>,
    /// Taints that no pod may tolerate, by any wildcard.
    pub deny: Option<TolerationList>,
}

#[derive(Default)]
pub struct TolerationList {
    pub items: Vec<Toleration>,
    /// The first object with a key and neither operator nor value. Kubernetes reads it as "the
    /// empty value only", and most people as "any value".
    pub ambiguous: Option<usize>,
    /// For each item, its position as written. Commas put several items at one position.
    pub positions: Vec<usize>,
}

/// A Kubernetes toleration.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FullForm {
    key: Option<Scalar>,
    /// Equal (the default) or Exists.
    operator: Option<Scalar>,
    value: Option<Scalar>,
    /// NoSchedule, PreferNoSchedule or NoExecute. Default: all three.
    effect: Option<Scalar>,
    /// Only with NoExecute.
    toleration_seconds: Option<i64>,
}

impl From<FullForm> for Toleration {
    fn from(given: FullForm) -> Self {
        let text = |field: Option<Scalar>| field.map(|scalar| scalar.0).unwrap_or_default();
        Self {
            key: text(given.key),
            operator: TolerationOperator::parse(respelt(&text(given.operator), &OPERATORS)),
            value: text(given.value),
            effect: Effect::parse(respelt(&text(given.effect), &EFFECTS)),
            seconds: given.toleration_seconds,
        }
    }
}

/// The API server's rules for a toleration.
pub fn check_toleration(toleration: &Toleration) -> Result<(), Fault> {
    let Toleration { key, operator, value, effect, seconds } = toleration;
    if let Effect::Unknown(name) = effect {
        choose(name, &EFFECTS).within("effect")?;
    }
    match operator {
        TolerationOperator::Unknown(name) => choose(name, &OPERATORS).map(drop).within("operator")?,
        TolerationOperator::Exists => {
            let cause = || format!("{} cannot go with operator: Exists; remove one of them", Quoted(value));
            ensure(value.is_empty(), cause).within("value")?;
        }
        TolerationOperator::Equal => {
            ensure(!key.is_empty(), || "a toleration with no key needs operator: Exists and no value".into())?;
            ensure(value != "*", || format!("\"*\" is not a value; write {} alone for any value", Quoted(key)))
                .and_then(|()| check_label_value(value))
                .within("value")?;
        }
    }
    if !key.is_empty() {
        check_label_key(key).within("key")?;
    }
    let needs_no_execute = |seconds: &i64| {
        ensure(*effect == Effect::NoExecute, || {
            format!("{seconds} needs effect: NoExecute; set that, or remove the seconds")
        })
    };
    seconds.iter().try_for_each(needs_no_execute).within("tolerationSeconds")
}

/// Mends the letter case. A name that is wrong in any case is left for validation to refuse.
fn respelt<'a>(text: &'a str, names: &[&'a str]) -> &'a str {
    names.iter().find(|name| name.eq_ignore_ascii_case(text)).unwrap_or(&text)
}

/// `key=value:Effect`, where only the key is needed and `*` is any key.
fn short_form(text: &str) -> Result<Toleration, Fault> {
    let (rest, effect) = match text.split_once(':') {
        Some((rest, effect)) => (rest, Effect::parse(EFFECTS[choose(effect.trim(), &EFFECTS)?])),
        None => (text, Effect::Any),
    };
    let (key, value) = rest.split_once('=').map_or((rest, None), |(key, value)| (key, Some(value.trim())));
    let any_value = match key.trim() {
        "" => {
            return Err(Fault::new(format_args!(
                "{} has no key; write key=value:Effect, or \"*\" for any",
                Quoted(text)
            )));
        }
        "*" => Toleration::exists("", effect),
        key => Toleration::exists(key, effect),
    };
    Ok(match value {
        Some(value) => Toleration { operator: TolerationOperator::Equal, value: value.to_owned(), ..any_value },
        None => any_value,
    })
}

impl<'de> Deserialize<'de> for TolerationList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ListVisitor)
    }
}

struct ListVisitor;

impl<'de> Visitor<'de> for ListVisitor {
    type Value = TolerationList;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("tolerations such as \"sku=gpu:NoSchedule\" or {key: spot, operator: Exists}")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<TolerationList, E> {
        if text == EMPTY_LIST {
            return Ok(TolerationList::default());
        }
        let items = text.trim().trim_end_matches(',').split(',').map(short_form).collect::<Result<Vec<_>, _>>();
        let items = items.map_err(E::custom)?;
        Ok(TolerationList { positions: vec![0; items.len()], items, ambiguous: None })
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<TolerationList, A::Error> {
        let given = FullForm::deserialize(MapAccessDeserializer::new(map))?;
        let ambiguous = given.key.is_some() && given.operator.is_none() && given.value.is_none();
        Ok(TolerationList { items: vec![given.into()], ambiguous: ambiguous.then_some(0), positions: vec![0] })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<TolerationList, A::Error> {
        let mut list = TolerationList::default();
        let mut position = 0;
        while let Some(Entry(entry)) = entries.next_element()? {
            list.ambiguous = list.ambiguous.or(entry.ambiguous.map(|index| list.items.len() + index));
            list.items.extend(entry.items);
            list.positions.resize(list.items.len(), position);
            position += 1;
        }
        Ok(list)
    }
}

/// One entry of a list. It has its own visitor so that lists cannot nest.
struct Entry(TolerationList);

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct EntryVisitor;

        impl<'de> Visitor<'de> for EntryVisitor {
            type Value = TolerationList;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                ListVisitor.expecting(f)
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<TolerationList, E> {
                ListVisitor.visit_str(text)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<TolerationList, A::Error> {
                ListVisitor.visit_map(map)
            }
        }

        deserializer.deserialize_any(EntryVisitor).map(Self)
    }
}
