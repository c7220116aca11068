//! What one decision works from: the request, the settings and, on demand, the Namespace.

use std::cell::OnceCell;

use crate::cluster::Unavailable;
use crate::kubernetes::names::NAMESPACE_NAME;
use crate::kubernetes::{Labels, Pod};
use crate::rules::Circumstances;
use crate::settings::{EffectiveSettings, NamespaceRules, Subject};
use crate::{Cluster, Error, Fault, Request, Settings};

/// A pod's size times that of its settings. Each rule's work is at most in step with that product, so this
/// one limit keeps any request well inside the host's timeout.
const MOST_WORK: usize = 16_000_000;

pub struct Context<'a> {
    pub request: &'a Request<'a>,
    pub settings: &'a Settings,
    pub cluster: &'a dyn Cluster,
    namespace: OnceCell<(Labels<'a>, NamespaceRules)>,
    no_rules: NamespaceRules,
}

impl<'a> Context<'a> {
    pub fn new(request: &'a Request<'a>, settings: &'a Settings, cluster: &'a dyn Cluster) -> Self {
        Self { request, settings, cluster, namespace: OnceCell::new(), no_rules: NamespaceRules::default() }
    }

    pub fn namespace(&self) -> &'a str {
        self.request.namespace
    }

    pub fn circumstances<'s>(&'s self, running: Option<&'s Pod<'s>>) -> Circumstances<'s> {
        Circumstances { cluster: self.cluster, audit: self.request.user.is_audit(), running }
    }

    /// The pod as overrides see it. Reads the Namespace only if the answer depends on it.
    pub fn subject<'s>(&'s self, pod: &'s Pod<'s>) -> Result<Subject<'s>, Error> {
        let subject = Subject::of(pod);
        if self.namespace.get().is_none() && self.settings.need_namespace(subject) {
            let read = self.read_namespace().map_err(|cause| cause.for_object("Namespace", self.namespace()))?;
            self.namespace.get_or_init(|| read);
        }
        Ok(Subject { namespace_labels: self.namespace.get().map(|(labels, _)| labels), ..subject })
    }

    /// For a pod that has `position` replicas before it.
    pub fn effective(&self, pod: &Pod<'_>, position: u32) -> Result<EffectiveSettings<'_>, Error> {
        let subject = Subject { position, ..self.subject(pod)? };
        let rules = self.namespace.get().map_or(&self.no_rules, |(_, rules)| rules);
        let settings = self.settings.effective(subject, rules).map_err(Error::Settings)?;
        check_work(pod, settings.size())?;
        Ok(settings)
    }

    fn read_namespace(&self) -> Result<(Labels<'a>, NamespaceRules), Unavailable> {
        let mut metadata = self.cluster.namespace(self.namespace())?.metadata;
        // The API server sets this label, but a manifest under preview does not have it yet.
        metadata.labels.insert(NAMESPACE_NAME, self.namespace());
        let rules = match self.settings.namespace_annotations {
            true => NamespaceRules::read(&metadata.annotations).map_err(Unavailable::unreadable)?,
            false => NamespaceRules::default(),
        };
        Ok((metadata.labels, rules))
    }
}

/// `entries` is the size of the settings that the pod is to be judged by.
pub fn check_work(pod: &Pod<'_>, entries: usize) -> Result<(), Fault> {
    if pod.size.saturating_mul(entries) <= MOST_WORK {
        return Ok(());
    }
    let cause = format!(
        "{} bytes of labels and placement rules, times {entries} entries in its settings, is over the limit of {MOST_WORK}",
        pod.size
    );
    Err(Fault::at(&pod.path(""), cause))
}
