//! One override. Each part is parsed only when it is first needed.

use std::cell::OnceCell;

use super::loose::Scalar;
use super::matcher::{Matcher, Subject};
use super::rules::Rules;
use crate::json::{Fault, Field, Shape, cached};

#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Override<'a> {
    /// Appears in messages and in the audit annotation.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Scalar>"))]
    name: OnceCell<String>,
    /// All that is given must hold.
    #[cfg_attr(feature = "schema", schemars(rename = "match", with = "Option<Matcher>"))]
    matcher: OnceCell<Box<Matcher>>,
    #[cfg_attr(feature = "schema", schemars(flatten, with = "Rules"))]
    rules: OnceCell<Box<Rules>>,
    #[cfg_attr(feature = "schema", schemars(skip))]
    source: (usize, Field<'a>),
}

impl<'a> Override<'a> {
    pub const SHAPE: Shape = Shape::Only(&[("match", Shape::Everything)]);

    /// From its index and its JSON.
    pub fn new(source: (usize, Field<'a>)) -> Self {
        Self { name: OnceCell::new(), matcher: OnceCell::new(), rules: OnceCell::new(), source }
    }

    pub fn may_match(&self, subject: Subject<'_>) -> Result<bool, Fault> {
        Ok(!Matcher::plainly_misses(self.source.1.get("match")?, subject) && self.matcher()?.may_match(subject))
    }

    pub fn selects_namespaces(&self) -> Result<bool, Fault> {
        Ok(!self.source.1.at(&["match", "namespaceSelector"])?.json.is_null())
    }

    pub fn matcher(&self) -> Result<&Matcher, Fault> {
        cached(&self.matcher, || self.source.1.read_or_default("match")).map(Box::as_ref)
    }

    /// Its name or, if it has none, its path.
    pub fn name(&self) -> Result<&str, Fault> {
        let (index, field) = self.source;
        let read = || Ok(field.read::<Scalar>("name")?.map_or_else(|| format!("overrides[{index}]"), |name| name.0));
        cached(&self.name, read).map(String::as_str)
    }

    pub fn rules(&self) -> Result<&Rules, Fault> {
        cached(&self.rules, || Rules::read(self.source.1, &["name", "match"]).map(Box::new)).map(Box::as_ref)
    }
}
