//! An override's `match`.

use serde::Deserialize;

use super::loose::{Globs, Strings, glob_matches};
use super::selector::Selector;
use crate::json::{Field, Json};
use crate::kubernetes::{Labels, Pod};

/// What is known so far of the pod that overrides are matched against.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub namespace: &'a str,
    pub namespace_labels: Option<&'a Labels<'a>>,
    pub pod: Option<&'a Pod<'a>>,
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
    /// Settings are read on every request, and most overrides are some other team's. This tells so
    /// from the JSON, without building a matcher. When in doubt it says no.
    pub fn plainly_misses(written: Field<'_>, subject: Subject<'_>) -> bool {
        let misses_name = |glob: &Json<'_>| matches!(glob, Json::Text(glob) if !glob_matches(glob, subject.namespace));
        let misses_labels = |selector, labels: Option<&Labels<'_>>| {
            let wanted = Field::root(selector).get("matchLabels").and_then(Field::entries).unwrap_or_default();
            labels.is_some_and(|labels| {
                wanted.iter().any(|(key, value)| matches!(value, Json::Text(value) if labels.get(key) != Some(value)))
            })
        };
        written.entries().unwrap_or_default().iter().any(|(key, value)| match (&**key, value) {
            ("namespaces", Json::List(globs)) => globs.iter().all(misses_name),
            ("namespaces", glob) => misses_name(glob),
            ("namespaceSelector", selector) => misses_labels(selector, subject.namespace_labels),
            ("podSelector", selector) => misses_labels(selector, subject.pod.map(|pod| &pod.labels)),
            _ => false,
        })
    }

    /// What is not known of the subject counts as matching.
    pub fn may_match(&self, subject: Subject<'_>) -> bool {
        let selects = |(selector, labels): (&Selector, _)| selector.selects(labels);
        self.namespaces.as_ref().is_none_or(|globs| globs.matches(subject.namespace))
            && self.namespace_selector.as_ref().zip(subject.namespace_labels).is_none_or(selects)
            && subject.pod.is_none_or(|pod| self.matches_pod(pod))
    }

    /// Whether enough is known for [`Self::may_match`] to be the last word.
    pub fn can_decide(&self, subject: Subject<'_>) -> bool {
        let asks_of_pod = self.pod_selector.is_some() || self.owner_kinds.is_some() || self.resources.is_some();
        (self.namespace_selector.is_none() || subject.namespace_labels.is_some())
            && (!asks_of_pod || subject.pod.is_some())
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
