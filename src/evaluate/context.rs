//! What one evaluation works from: the request, the settings and, on demand, the Namespace.

use std::cell::OnceCell;
use std::fmt::{self, Display};

use crate::admission::Request;
use crate::cluster::{self, Cluster};
use crate::json::{Fault, cached};
use crate::kubernetes::{Labels, Pod};
use crate::message::Quoted;
use crate::settings::{Effective, NamespaceRules, Settings, Subject};

/// How the refusal of a malformed object starts.
pub const UNREADABLE_OBJECT: &str = "cannot read the object: ";

/// Why a request could not be judged.
pub enum Failure {
    Unreadable(Fault),
    Settings(Fault),
    Cluster { what: String, fault: Fault },
}

impl Failure {
    pub fn reading(kind: &str, name: &str) -> impl Fn(Fault) -> Self {
        move |fault| Self::Cluster { what: format!("the {kind} {}", Quoted(name)), fault }
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Unreadable(fault)
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(fault) => write!(f, "{UNREADABLE_OBJECT}{fault}"),
            Self::Settings(fault) => write!(f, "cannot use the policy's settings: {fault}"),
            Self::Cluster { what, fault } => write!(f, "cannot read {what}: {fault}"),
        }
    }
}

pub struct Context<'a> {
    pub request: &'a Request<'a>,
    pub settings: &'a Settings<'a>,
    pub cluster: Cluster<'a>,
    namespace_json: OnceCell<Vec<u8>>,
    annotations: OnceCell<NamespaceRules>,
}

impl<'a> Context<'a> {
    pub fn new(request: &'a Request<'a>, settings: &'a Settings<'a>, cluster: Cluster<'a>) -> Self {
        Self { request, settings, cluster, namespace_json: OnceCell::new(), annotations: OnceCell::new() }
    }

    /// Reads the Namespace only if the answer depends on it.
    pub fn rules_for(&self, pod: &Pod<'_>) -> Result<Effective<'_>, Failure> {
        let subject = self.subject(Some(pod));
        let unreadable = Failure::reading("Namespace", subject.namespace);
        let (labels, annotations) = match self.settings.need_namespace(subject).map_err(Failure::Settings)? {
            true => self.namespace().map_err(&unreadable)?,
            false => Default::default(),
        };
        let read = || match self.settings.namespace_annotations {
            true => NamespaceRules::read(&annotations),
            false => Ok(NamespaceRules::default()),
        };
        let annotations = cached(&self.annotations, read).map_err(&unreadable)?;
        self.settings
            .rules_for(Subject { namespace_labels: Some(&labels), ..subject }, annotations)
            .map_err(Failure::Settings)
    }

    /// Tells without a host call whether `capacity` could be on.
    pub fn may_check_capacity(&self, pod: Option<&Pod<'_>>) -> Result<bool, Failure> {
        self.settings.may_check_capacity(self.subject(pod)).map_err(Failure::Settings)
    }

    pub fn tells_replicas_apart(&self) -> Result<bool, Failure> {
        self.settings.tell_replicas_apart(self.subject(None)).map_err(Failure::Settings)
    }

    fn subject<'s>(&'s self, pod: Option<&'s Pod<'s>>) -> Subject<'s> {
        Subject { namespace: &self.request.namespace, namespace_labels: None, pod }
    }

    fn namespace(&self) -> Result<(Labels<'_>, Labels<'_>), Fault> {
        let name = &*self.request.namespace;
        let json = cached(&self.namespace_json, || self.cluster.get("", "Namespace", None, name))?;
        cluster::read_namespace(json, name)
    }
}
