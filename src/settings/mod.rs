//! What the operator asked for: parsing, validation, and the overrides that apply to one pod.

mod annotations;
mod check;
mod effective;
mod entries;
mod loose;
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
pub use rules::{Capacity, OnViolation};
#[cfg(feature = "schema")]
pub use schema::schema;
pub use setting::{Ruled, Setting};

use serde::Deserialize;

use crate::json::{Fault, Field, Shape};
use crate::kubernetes::{Labels, Pod};
use loose::{Globs, Strings};
use overrides::Override;
use rules::Rules;

/// Overrides are opened one level, so that one which does not match is never parsed.
pub const SHAPE: Shape = Shape::Only(&[("overrides", Shape::FLAT)]);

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
            overrides: field.get("overrides")?.items()?.enumerate().map(Override::read).collect::<Result<_, _>>()?,
        })
    }

    /// The overrides that match a pod in this namespace, as far as can be told without reading the
    /// Namespace. With no pod, those that may match one.
    pub fn candidates(&self, namespace: &str, pod: Option<&Pod<'_>>) -> Candidates<'_> {
        let overrides = self.overrides.iter().filter(|each| each.matcher.may_match(namespace, pod)).collect();
        Candidates { settings: self, overrides, pod_is_known: pod.is_some() }
    }
}

/// The overrides that match, unless the Namespace's labels say otherwise.
pub struct Candidates<'s> {
    settings: &'s Settings<'s>,
    overrides: Vec<&'s Override<'s>>,
    pod_is_known: bool,
}

impl<'s> Candidates<'s> {
    pub fn need_namespace(&self) -> bool {
        self.settings.namespace_annotations || self.overrides.iter().any(|each| each.matcher.needs_namespace())
    }

    pub fn may_check_capacity(&self) -> Result<bool, Fault> {
        let mut may = self.settings.base.capacity.is_some_and(Capacity::is_on);
        for each in &self.overrides {
            if let Some(capacity) = each.rules()?.capacity {
                let may_not_apply = each.matcher.needs_namespace() || (each.matcher.needs_pod() && !self.pod_is_known);
                may = capacity.is_on() || (may && may_not_apply);
            }
        }
        Ok(may)
    }

    pub fn resolve(self, labels: &Labels<'_>, annotations: &'s NamespaceRules) -> Result<Effective<'s>, Fault> {
        let matching = self.overrides.into_iter().filter(|each| each.matcher.matches_namespace(labels));
        Effective::merge(&self.settings.base, matching, annotations)
    }
}
