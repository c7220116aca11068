//! The admission request, less its objects.

use serde::Deserialize;

use super::Object;
use crate::json::{Fault, Field, Json, Shape, Text, utf8};
use crate::kubernetes::Kind;
use crate::settings;

/// An update holds two objects of up to 3 MiB each, and JSON can be larger than what was stored.
const LARGEST_PAYLOAD_MIB: usize = 16;

const PAYLOAD: Shape = Shape::Only(&[
    ("request", Shape::Only(&[("object", Object::SHAPE), ("oldObject", Object::SHAPE), ("userInfo", Shape::FLAT)])),
    ("settings", settings::SHAPE),
]);

/// The one pass over the whole payload.
pub fn read_payload(payload: &[u8]) -> Result<Json<'_>, Fault> {
    Json::read(within_limit(payload, LARGEST_PAYLOAD_MIB)?, PAYLOAD)
}

/// The bytes as text, unless there are too many.
pub fn within_limit(bytes: &[u8], most_mib: usize) -> Result<&str, Fault> {
    if bytes.len() > most_mib << 20 {
        return Err(Fault::new(format_args!("{} bytes is over the limit of {most_mib} MiB", bytes.len())));
    }
    utf8(bytes)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Create,
    Update,
    Other,
}

/// A request's `kind` or `resource`.
#[derive(Default, Deserialize)]
struct Type<'a> {
    #[serde(borrow, default)]
    group: Text<'a>,
    #[serde(borrow, alias = "resource")]
    kind: Text<'a>,
}

pub struct Request<'a> {
    pub operation: Operation,
    pub namespace: Text<'a>,
    pub subresource: Text<'a>,
    pub username: Text<'a>,
    kind: Type<'a>,
    field: Field<'a>,
}

impl<'a> Request<'a> {
    pub fn read(field: Field<'a>) -> Result<Self, Fault> {
        let operation: Option<Text<'_>> = field.read("operation")?;
        let mut namespace: Text<'_> = field.read_or_default("namespace")?;
        if namespace.is_empty() {
            let in_object =
                field.at(&["object", "metadata"]).and_then(|metadata| metadata.read_or_default("namespace"));
            namespace = in_object.unwrap_or_default();
        }
        Ok(Self {
            operation: match operation.as_deref() {
                Some("CREATE") => Operation::Create,
                Some("UPDATE") => Operation::Update,
                Some(_) => Operation::Other,
                None => return Err(Fault::at("request.operation", &"is missing")),
            },
            namespace,
            subresource: field.read_or_default("subResource")?,
            username: field.get("userInfo")?.read_or_default("username")?,
            kind: field.read("kind")?.ok_or_else(|| Fault::at("request.kind", &"is missing"))?,
            field,
        })
    }

    pub fn object(&self) -> Result<Object<'_>, Fault> {
        Ok(self.wrap(self.field.get("object")?.json))
    }

    /// The stored object, on an update.
    pub fn old_object(&self) -> Result<Option<Object<'_>>, Fault> {
        match self.field.get("oldObject")?.json {
            _ if self.operation != Operation::Update => Ok(None),
            old if old.is_null() => Err(Fault::at("request.oldObject", &"is missing")),
            old => Ok(Some(self.wrap(old))),
        }
    }

    pub fn name(&self) -> Result<Text<'a>, Fault> {
        self.field.read_or_default("name")
    }

    pub fn groups(&self) -> Result<Vec<Text<'a>>, Fault> {
        self.field.get("userInfo")?.read_or_default("groups")
    }

    /// Kubewarden's audit scanner replays stored objects with no user.
    pub fn is_audit(&self) -> bool {
        self.username.is_empty()
    }

    /// The API group and kind of the built-in workload whose subresource this is.
    pub fn parent_kind(&self) -> Result<Option<(&'static str, &'static str)>, Fault> {
        let resource: Type<'_> = self.field.read_or_default("resource")?;
        Ok(match (&*resource.group, &*resource.kind) {
            ("apps", "deployments") => Some(("apps", "Deployment")),
            ("apps", "statefulsets") => Some(("apps", "StatefulSet")),
            ("apps", "replicasets") => Some(("apps", "ReplicaSet")),
            ("", "replicationcontrollers") => Some(("", "ReplicationController")),
            _ => None,
        })
    }

    fn wrap<'s>(&'s self, json: &'s Json<'s>) -> Object<'s> {
        Object::new(Kind::new(&self.kind.group, &self.kind.kind), &self.namespace, json)
    }
}
