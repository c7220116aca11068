//! What the policy may ask about the cluster. Kubewarden answers in the module, and a [`Snapshot`] of
//! files or of a live cluster answers in the command.

mod snapshot;

pub use snapshot::{Snapshot, Stored};

use std::fmt::{self, Display};

use crate::Error;
use crate::kubernetes::{Claim, Kind, Namespace, Node, NodePool, Object, RunningPod, RuntimeClass, Volume};
use crate::message::{Quoted, plural};

pub type Lookup<T> = Result<T, Unavailable>;

pub trait Cluster {
    fn namespace(&self, name: &str) -> Lookup<Namespace<'_>>;
    fn runtime_class(&self, name: &str) -> Lookup<RuntimeClass<'_>>;
    /// A Pod or a built-in workload.
    fn object(&self, kind: Kind<'static>, namespace: &str, name: &str, age: Age) -> Lookup<Object<'_>>;
    fn node(&self, name: &str) -> Lookup<Node<'_>>;
    fn volume(&self, name: &str) -> Lookup<Volume>;
    fn nodes(&self) -> Lookup<&[Node<'_>]>;
    fn pods(&self, namespace: &str) -> Lookup<&[RunningPod<'_>]>;
    fn claims(&self, namespace: &str) -> Lookup<&[Claim<'_>]>;
    /// Karpenter's.
    fn node_pools(&self) -> Lookup<&[NodePool<'_>]>;
}

/// How old an answer may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Age {
    Current,
    FewSeconds,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Unavailable {
    NotFound,
    /// With the cause, or what would mend it.
    Unreadable(String),
}

impl Unavailable {
    pub fn unreadable(cause: impl Display) -> Self {
        Self::Unreadable(cause.to_string())
    }

    pub(crate) fn for_object(self, kind: &str, name: &str) -> Error {
        Error::Cluster { what: format!("the {kind} {}", Quoted(name)), cause: self }
    }

    pub(crate) fn for_list(self, kind: &str) -> Error {
        Error::Cluster { what: plural(kind), cause: self }
    }
}

impl Display for Unavailable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound => f.write_str("it does not exist"),
            Self::Unreadable(cause) => f.write_str(cause),
        }
    }
}
