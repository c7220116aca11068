//! What the operator asked for: parsing, validation, and the overrides that apply to one pod.

mod annotations;
mod check;
mod effective;
mod entries;
mod loose;
mod matcher;
mod nodes;
mod overrides;
mod rules;
#[cfg(feature = "schema")]
mod schema;
mod selector;
mod setting;
mod tolerations;

pub use annotations::NamespaceRules;
pub use effective::{Effective, Keyed};
pub use entries::{AntiAffinityEntry, AwayFrom, SpreadEntry};
pub use matcher::Subject;
pub use rules::{Capacity, OnViolation};
#[cfg(feature = "schema")]
pub use schema::schema;
pub use setting::{Ruled, Setting};

use serde::Deserialize;

use crate::json::{Fault, Field, Shape};
use crate::kubernetes::names::PER_POD_LABELS;
use loose::{Globs, Strings};
use overrides::Override;
use rules::Rules;
use selector::Selector;

pub const SHAPE: Shape = Shape::Only(&[("overrides", Override::SHAPE)]);

/// Settings of the pod-placement policy.
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename_all = "camelCase", deny_unknown_fields))]
pub struct Settings<'a> {
    /// Requests that the policy leaves alone.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Exempt>"))]
    pub exempt: Exempt,
    /// Honour the Namespace annotations of the PodNodeSelector and PodTolerationRestriction plugins.
    #[cfg_attr(feature = "schema", schemars(with = "Option<bool>"))]
    pub namespace_annotations: bool,
    /// Rules for some pods only. Every matching override applies, in order, over the base.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<Override>>"))]
    overrides: Vec<Override<'a>>,
    #[cfg_attr(feature = "schema", schemars(flatten))]
    base: Rules,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Exempt {
    /// Leave the kube-system namespace alone. Default: true.
    kube_system: Option<bool>,
    /// Namespace names, as globs.
    namespaces: Option<Globs>,
    /// User names, as globs. Covers only the Pods and DaemonSets that they write.
    users: Option<Globs>,
    /// Group names. Covers only the Pods and DaemonSets that their members write.
    groups: Option<Strings>,
}

impl Exempt {
    pub fn covers_namespace(&self, name: &str) -> bool {
        (name == "kube-system" && self.kube_system != Some(false))
            || self.namespaces.as_ref().is_some_and(|globs| globs.matches(name))
    }

    pub fn covers_user(&self, name: &str) -> bool {
        self.users.as_ref().is_some_and(|globs| globs.matches(name))
    }

    pub fn groups(&self) -> &[String] {
        self.groups.as_deref().unwrap_or_default()
    }
}

impl<'a> Settings<'a> {
    pub fn read(field: Field<'a>) -> Result<Self, Fault> {
        let field = Field::root(field.json);
        Ok(Self {
            base: Rules::read(field, &["exempt", "namespaceAnnotations", "overrides"])?,
            exempt: field.read_or_default("exempt")?,
            namespace_annotations: field.read_or_default("namespaceAnnotations")?,
            overrides: field.get("overrides")?.items()?.enumerate().map(Override::new).collect(),
        })
    }

    /// Whether the subject's rules depend on its Namespace object.
    pub fn need_namespace(&self, subject: Subject<'_>) -> Result<bool, Fault> {
        if self.namespace_annotations {
            return Ok(true);
        }
        for each in &self.overrides {
            if each.selects_namespaces()? && each.may_match(subject)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn rules_for<'s>(
        &'s self,
        subject: Subject<'_>,
        annotations: &'s NamespaceRules,
    ) -> Result<Effective<'s>, Fault> {
        Effective::merge(&self.base, &self.candidates(subject)?, annotations)
    }

    pub fn may_check_capacity(&self, subject: Subject<'_>) -> Result<bool, Fault> {
        let mut may = self.base.capacity.is_some_and(Capacity::is_on);
        for each in self.candidates(subject)? {
            if let Some(capacity) = each.rules()?.capacity {
                may = capacity.is_on() || (may && !each.matcher()?.can_decide(subject));
            }
        }
        Ok(may)
    }

    /// Whether the replicas of one workload may get different rules.
    pub fn tell_replicas_apart(&self, subject: Subject<'_>) -> Result<bool, Fault> {
        for each in self.candidates(subject)? {
            if each.matcher()?.pod_selector.iter().flat_map(Selector::keys).any(|key| PER_POD_LABELS.contains(&key)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The overrides that match, as far as is known.
    fn candidates(&self, subject: Subject<'_>) -> Result<Vec<&Override<'a>>, Fault> {
        let mut found = Vec::new();
        for each in &self.overrides {
            if each.may_match(subject)? {
                found.push(each);
            }
        }
        Ok(found)
    }
}
