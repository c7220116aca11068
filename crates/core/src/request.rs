//! What someone asks the API server to do.

use crate::json::Text;
use crate::kubernetes::{Kind, Labels, Object};

pub struct Request<'a> {
    pub namespace: &'a str,
    pub user: User<'a>,
    pub action: Action<'a>,
}

pub enum Action<'a> {
    Create(&'a Object<'a>),
    /// Creates a Pod that is known to be this replica of its workload, so that its siblings need not be read.
    CreateReplica {
        pod: &'a Object<'a>,
        ordinal: u32,
    },
    /// Any update of a Pod, or one that changes a workload's template.
    Update {
        old: &'a Object<'a>,
        new: &'a Object<'a>,
    },
    /// An update of a DaemonSet whose template differs only in fields that the policy adds to.
    Reapply {
        old: &'a Object<'a>,
        new: &'a Object<'a>,
    },
    /// An update of a workload that keeps its template.
    Resize {
        old: &'a Object<'a>,
        new: &'a Object<'a>,
    },
    /// A write to a workload's `scale` subresource.
    Scale {
        kind: Kind<'static>,
        name: &'a str,
        from: u32,
        to: u32,
    },
    /// The scheduler assigns a pod to a node. The annotations are the Binding's.
    Bind {
        pod: &'a str,
        node: &'a str,
        annotations: &'a Labels<'a>,
    },
}

#[derive(Clone, Default)]
pub struct User<'a> {
    pub name: Text<'a>,
    pub groups: Vec<Text<'a>>,
}

impl<'a> User<'a> {
    pub fn named(name: &'a str) -> Self {
        Self { name: name.into(), groups: Vec::new() }
    }

    /// Kubewarden's audit scanner replays stored objects with no user.
    pub fn is_audit(&self) -> bool {
        self.name.is_empty()
    }
}
