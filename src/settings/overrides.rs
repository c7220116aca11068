//! An override, and the pods that it matches.

use std::cell::OnceCell;

use serde::Deserialize;

use super::loose::{Globs, Scalar, Strings};
use super::rules::Rules;
use super::selector::Selector;
use crate::json::{Fault, Field, cached};
use crate::kubernetes::{Labels, Pod};

#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Override<'a> {
    /// Appears in messages and in the audit annotation.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Scalar>"))]
    name: OnceCell<String>,
    /// All that is given must hold.
    #[cfg_attr(feature = "schema", schemars(rename = "match", with = "Option<Matcher>"))]
    pub matcher: Matcher,
    #[cfg_attr(feature = "schema", schemars(flatten, with = "Rules"))]
    rules: OnceCell<Box<Rules>>,
    #[cfg_attr(feature = "schema", schemars(skip))]
    source: (usize, Field<'a>),
}

impl<'a> Override<'a> {
    /// Reads only the matcher. Settings are parsed on every request, and most overrides do not match.
    pub fn read(source: (usize, Field<'a>)) -> Result<Self, Fault> {
        let matcher = source.1.read_or_default("match")?;
        Ok(Self { name: OnceCell::new(), matcher, rules: OnceCell::new(), source })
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

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Matcher {
    /// Namespace names, as globs.
    pub namespaces: Option<Globs>,
    /// Selects on the Namespace's labels, which the policy then reads from the cluster.
    pub namespace_selector: Option<Selector>,
    /// Selects on the pod's labels.
    pub pod_selector: Option<Selector>,
    /// The kind of the pod's workload, or None for a bare pod. A CronJob counts as Job.
    pub owner_kinds: Option<Strings>,
    /// Resources, such as nvidia.com/gpu. Some container must ask for more than zero of one.
    pub resources: Option<Strings>,
}

impl Matcher {
    /// Everything but `namespaceSelector`. With no pod, only the namespace's name is tested.
    pub fn may_match(&self, namespace: &str, pod: Option<&Pod<'_>>) -> bool {
        self.namespaces.as_ref().is_none_or(|globs| globs.matches(namespace))
            && pod.is_none_or(|pod| self.matches_pod(pod))
    }

    pub fn matches_namespace(&self, labels: &Labels<'_>) -> bool {
        self.namespace_selector.as_ref().is_none_or(|selector| selector.selects(labels))
    }

    pub fn needs_namespace(&self) -> bool {
        self.namespace_selector.is_some()
    }

    pub fn needs_pod(&self) -> bool {
        self.pod_selector.is_some() || self.owner_kinds.is_some() || self.resources.is_some()
    }

    fn matches_pod(&self, pod: &Pod<'_>) -> bool {
        let owner = pod.owner_kind.as_deref().unwrap_or("None");
        self.pod_selector.as_ref().is_none_or(|selector| selector.selects(&pod.labels))
            && self.owner_kinds.as_ref().is_none_or(|kinds| kinds.iter().any(|kind| kind.eq_ignore_ascii_case(owner)))
            && self
                .resources
                .as_ref()
                .is_none_or(|names| names.iter().any(|name| pod.resources.contains(name.as_str())))
    }
}
