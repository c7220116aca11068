//! One override. Settings are read on every request, and most overrides are some other team's, so only its
//! name and `match` are read before it is needed.

use std::sync::OnceLock;

use serde::{Deserialize, Serializer};

use super::layer::{Layer, ONLY_IN_OVERRIDES};
use super::loose::{Nullable, Scalar};
use super::matcher::{Matcher, Subject};
use crate::json::{self, Json, Shape};
use crate::{Fault, Within};

pub struct Override {
    /// Its path, if it has no name of its own.
    pub name: String,
    pub matcher: Matcher,
    /// Whether `match` was written with nothing after it.
    pub has_null_matcher: bool,
    index: usize,
    /// The other fields, as JSON.
    rules: Vec<u8>,
    layer: OnceLock<Result<Box<Layer>, Fault>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Heading {
    name: Option<Scalar>,
    r#match: Nullable<Matcher>,
}

impl Override {
    pub const SHAPE: Shape = Shape::Only(&[("name", Shape::FLAT), ("match", Shape::Everything)]);

    pub fn read(index: usize, json: &Json<'_>) -> Result<Self, Fault> {
        let Heading { name, r#match } = Heading::deserialize(json).within(format_args!("overrides[{index}]"))?;
        let mut rules = Vec::with_capacity(128);
        let fields = json.fields().iter().filter(|(key, _)| !ONLY_IN_OVERRIDES.contains(&&**key));
        serde_json::Serializer::new(&mut rules).collect_map(fields.map(|(key, value)| (key, value)))?;
        Ok(Self {
            name: name.map_or_else(|| format!("overrides[{index}]"), |name| name.0),
            has_null_matcher: r#match.is_null(),
            matcher: if let Nullable::Set(matcher) = r#match { matcher } else { Matcher::default() },
            index,
            rules,
            layer: OnceLock::new(),
        })
    }

    pub fn may_match(&self, subject: Subject<'_>) -> bool {
        self.matcher.may_match(subject)
    }

    /// Checked settings have no fault here.
    pub fn layer(&self) -> Result<&Layer, Fault> {
        let read = || {
            let layer = json::parse(&String::from_utf8_lossy(&self.rules));
            let (name, is_floor) = (Some(Scalar(self.name.clone())), self.matcher.first_replicas.is_some());
            Ok(Box::new(Layer { name, is_floor, ..layer.within(format_args!("overrides[{}]", self.index))? }))
        };
        self.layer.get_or_init(read).as_deref().map_err(Clone::clone)
    }
}
