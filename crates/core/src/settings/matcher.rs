//! An override's `match`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::loose::{Globs, Nullable, Strings};
use super::selector::LabelSelector;
use crate::kubernetes::names::PER_POD_LABELS;
use crate::kubernetes::{Kind, Labels, Pod};

/// What is known so far of the pod that overrides are matched against.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub namespace: &'a str,
    pub namespace_labels: Option<&'a Labels<'a>>,
    pub pod: Option<&'a Pod<'a>>,
    /// How many replicas come before it, for `firstReplicas`. In doubt, none do.
    pub position: u32,
}

impl<'a> Subject<'a> {
    pub fn in_namespace(namespace: &'a str) -> Self {
        Self { namespace, namespace_labels: None, pod: None, position: 0 }
    }

    pub fn of(pod: &'a Pod<'a>) -> Self {
        Self { pod: Some(pod), ..Self::in_namespace(pod.namespace) }
    }
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Matcher {
    /// Namespace names, as globs.
    pub namespaces: Nullable<Globs>,
    /// Selects on the Namespace's labels, which the policy then reads from the cluster.
    pub namespace_selector: Nullable<LabelSelector>,
    /// Selects on the pod's labels.
    pub pod_selector: Option<LabelSelector>,
    /// Annotations that the pod must have, each with a value or a list of values, as globs.
    pub pod_annotations: Option<BTreeMap<String, Globs>>,
    /// The kind of the pod's workload, or None for a bare pod. A CronJob counts as Job.
    pub owner_kinds: Option<Strings>,
    /// Resources, such as nvidia.com/gpu. The pod must ask for more than zero of one.
    pub resources: Option<Strings>,
    /// Only this many of a workload's replicas: a StatefulSet's lowest ordinals, or a Deployment's first pods.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub first_replicas: Option<u32>,
}

impl Matcher {
    /// What is not known of the subject counts as matching.
    pub fn may_match(&self, subject: Subject<'_>) -> bool {
        let selects = |(selector, labels): (&LabelSelector, _)| selector.selects(labels);
        self.namespaces.get().is_none_or(|globs| globs.matches(subject.namespace))
            && self.namespace_selector.get().zip(subject.namespace_labels).is_none_or(selects)
            && self.first_replicas.is_none_or(|count| subject.position < count)
            && subject.pod.is_none_or(|pod| self.matches_pod(pod))
    }

    /// Whether enough is known for [`Self::may_match`] to be the last word.
    pub fn can_decide(&self, subject: Subject<'_>) -> bool {
        let asks_of_pod = self.pod_selector.is_some()
            || self.pod_annotations.is_some()
            || self.owner_kinds.is_some()
            || self.resources.is_some();
        (self.namespace_selector.get().is_none() || subject.namespace_labels.is_some())
            && (!asks_of_pod || subject.pod.is_some())
            && !self.tells_replicas_apart()
    }

    pub fn tells_replicas_apart(&self) -> bool {
        self.first_replicas.is_some()
            || self.pod_selector.iter().flat_map(|selector| selector.keys()).any(|key| PER_POD_LABELS.contains(&key))
    }

    fn matches_pod(&self, pod: &Pod<'_>) -> bool {
        let is_owner = |kind: &String| kind.eq_ignore_ascii_case(pod.workload_kind().unwrap_or("None"));
        let is_annotated =
            |(key, globs): (&String, &Globs)| pod.annotations.get(key).is_some_and(|it| globs.matches(it));
        // A DaemonSet's pods share one template, so none of them can be first.
        (self.first_replicas.is_none() || pod.source() != Kind::DaemonSet)
            && self.pod_selector.as_ref().is_none_or(|selector| selector.selects(&pod.labels))
            && self.owner_kinds.as_ref().is_none_or(|kinds| kinds.iter().any(is_owner))
            && self.pod_annotations.iter().flatten().all(is_annotated)
            && self.resources.as_ref().is_none_or(|names| names.iter().any(|name| pod.demand().asks_for(name)))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Case;
    use rstest::rstest;

    #[rstest]
    #[case::a_namespace_glob("namespaces: sh*", "{}", true)]
    #[case::another_namespace("namespaces: [shops]", "{}", false)]
    #[case::all_must_hold("namespaces: shop, podSelector: {matchLabels: {app: db}}", "{}", false)]
    #[case::a_bare_pod("ownerKinds: None", "{}", true)]
    #[case::an_annotation("podAnnotations: {spread: [hard, strict]}", "annotations: {spread: hard}", true)]
    #[case::another_value("podAnnotations: {spread: hard}", "annotations: {spread: soft}", false)]
    #[case::a_container_resource(
        "resources: a.io/gpu",
        "spec: {containers: [{resources: {limits: {a.io/gpu: 1}}}]}",
        true
    )]
    #[case::none_of_it("resources: a.io/gpu", "spec: {containers: [{resources: {limits: {a.io/gpu: 0}}}]}", false)]
    #[case::a_pod_level_resource("resources: memory", "spec: {resources: {limits: {memory: 1Gi}}}", true)]
    #[case::a_low_ordinal("firstReplicas: 2", "labels: {apps.kubernetes.io/pod-index: '1'}", true)]
    #[case::a_high_ordinal("firstReplicas: 2", "labels: {apps.kubernetes.io/pod-index: '2'}", false)]
    #[case::a_daemon_set("firstReplicas: 2", "kind: DaemonSet", false)]
    fn matches(#[case] matcher: &str, #[case] pod: &str, #[case] matched: bool) {
        let case = Case::new(&format!("overrides: [{{match: {{{matcher}}}, allowNodeName: false}}]"), pod);
        assert_eq!(!case.decide().overrides.is_empty(), matched);
    }
}
