//! The selector for "the other replicas".
//!
//! Reads the pod's labels, name and owner, and `peers`.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use crate::findings::Findings;
use crate::kubernetes::Pod;
use crate::kubernetes::names::{DEPLOYMENT_HASH, PER_POD_LABELS, REVISION_HASH, ROLLOUT_HASH};
use crate::settings::Effective;

/// Left out so that a StatefulSet's replacement pod counts its elders.
const VERSION_LABELS: [&str; 7] = [
    REVISION_HASH,
    "app.kubernetes.io/version",
    "helm.sh/chart",
    "chart",
    "version",
    "tags.datadoghq.com/version",
    "service.istio.io/canonical-revision",
];

/// Kept so that each revision balances on its own, and required anti-affinity cannot deadlock a rollout.
const TEMPLATE_HASHES: [&str; 2] = [DEPLOYMENT_HASH, ROLLOUT_HASH];

pub struct Peers<'a> {
    pod: &'a Pod<'a>,
    rules: &'a Effective<'a>,
    labels: OnceCell<BTreeMap<String, String>>,
    missed: Cell<bool>,
}

impl<'a> Peers<'a> {
    pub fn new(pod: &'a Pod<'a>, rules: &'a Effective<'a>) -> Self {
        Self { pod, rules, labels: OnceCell::new(), missed: Cell::new(false) }
    }

    /// None if no label is left: an empty selector would repel every pod.
    pub fn selector(&self) -> Option<LabelSelector> {
        let labels = self.labels.get_or_init(|| {
            let mut labels = BTreeMap::new();
            let identity = self.pod.labels.iter().filter(|(key, value)| self.identifies(key, value));
            labels.extend(identity.map(|(key, value)| (key.to_owned(), value.to_owned())));
            labels
        });
        self.missed.set(labels.is_empty());
        (!labels.is_empty()).then(|| LabelSelector { match_labels: Some(labels.clone()), match_expressions: None })
    }

    /// Warns once if some rule wanted the selector and went without.
    pub fn warn_if_missed(&self, findings: &mut Findings) {
        if self.missed.get() {
            let path = [self.pod.source.template_path(), &["metadata", "labels"]].concat().join(".");
            let wanted = if self.rules.peer_labels.is_empty() { "such as app" } else { "from peers.labels" };
            findings.warning(format_args!(
                "{path}: no label identifies this pod's peers, so it is not spread or kept apart from them; \
                 add a label {wanted}"
            ));
        }
    }

    fn identifies(&self, key: &str, value: &str) -> bool {
        let listed = |keys: &[String]| keys.iter().any(|listed| listed == key);
        if listed(self.rules.ignored_labels) {
            return false;
        }
        if TEMPLATE_HASHES.contains(&key) {
            return true;
        }
        if !self.rules.peer_labels.is_empty() {
            return listed(self.rules.peer_labels);
        }
        let names_this_pod = self.pod.owner_kind.is_some() && !value.is_empty() && value == &*self.pod.name;
        !(names_this_pod || PER_POD_LABELS.contains(&key) || VERSION_LABELS.contains(&key))
    }
}
