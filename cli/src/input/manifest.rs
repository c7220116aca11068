//! One Kubernetes object of the input, and what its heading says.

use std::fmt::{self, Display};

use pod_placement_core::Fault;
use pod_placement_core::cluster::Stored;
use pod_placement_core::json::Raw;
use pod_placement_core::kubernetes::{Kind, Object, Owner};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::stream::{Item, Type};
use super::{LeftOut, Omission, Origin};

/// The API group and name of each kind that the policy reads, beside the workloads.
const SURROUNDINGS: [(&str, &str); 6] = [
    ("", "Namespace"),
    ("", "Node"),
    ("", "PersistentVolume"),
    ("", "PersistentVolumeClaim"),
    ("karpenter.sh", "NodePool"),
    ("node.k8s.io", "RuntimeClass"),
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Id {
    pub kind: String,
    /// Set even for a kind that has none.
    pub namespace: String,
    pub name: String,
}

impl Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.kind.escape_debug(), self.namespace.escape_debug(), self.name.escape_debug())
    }
}

pub struct Manifest {
    pub origin: Origin,
    pub id: Id,
    /// The API group.
    pub group: String,
    pub controller: Option<Id>,
    /// A Pod, or an object with a pod template.
    pub is_workload: bool,
    item: Item,
}

/// Any field may have any type: a fault in an object that the policy never reads is not ours to report.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Heading<'a> {
    api_version: Raw<'a>,
    kind: Raw<'a>,
    metadata: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Metadata<'a> {
    name: Raw<'a>,
    generate_name: Raw<'a>,
    namespace: Raw<'a>,
    owner_references: Raw<'a>,
}

impl Manifest {
    pub(super) fn new(origin: Origin, item: Item, default_namespace: &str) -> Result<Self, LeftOut> {
        let omission = |reason: &str| Omission { origin: origin.clone(), reason: reason.into() };
        let heading: Heading<'_> = serde_json::from_str(item.json.get()).unwrap_or_default();
        let Type { api_version, kind } = &item.implied;
        let (api_version, kind) = (text_or(heading.api_version, api_version), text_or(heading.kind, kind));
        let group = api_version.split_once('/').map_or("", |(group, _)| group).to_owned();
        let mentions = |field| item.json.get().contains(field);

        let is_built_in = is_built_in(&group, &kind) && !api_version.is_empty();
        let has_template = !is_built_in
            && mentions("\"containers\"")
            && Object::read(Kind::Other(&kind), &item.json).is_ok_and(|object| object.has_pod_template());
        // A custom kind's API group has a dot, so this is a mistyped built-in one.
        if has_template && (kind.is_empty() || !group.contains('.')) && !(kind.is_empty() && api_version.is_empty()) {
            return Err(LeftOut::Unreadable(omission(&format!("Kubernetes has no kind {kind:?} in {api_version:?}"))));
        }
        if kind.is_empty() || api_version.is_empty() {
            return Err(LeftOut::Skipped(omission("not a Kubernetes object: it has no kind, or no apiVersion")));
        }
        if is_built_in && !mentions("\"containers\"") && !mentions("\"selector\"") && !mentions("\"uid\"") {
            return Err(LeftOut::Skipped(omission("only a part of a workload, such as a patch")));
        }

        let metadata: Metadata<'_> = serde_json::from_str(heading.metadata.text()).unwrap_or_default();
        let namespace = text_or(metadata.namespace, default_namespace);
        let id = |kind: &str, name: &str| Id { kind: kind.into(), namespace: namespace.clone(), name: name.into() };
        let controller = Owner::controller_among(metadata.owner_references.read_or_default());
        Ok(Self {
            id: id(&kind, &text_or(metadata.name, &text_or(metadata.generate_name, ""))),
            controller: controller.map(|owner| id(&owner.kind, &owner.name)),
            is_workload: is_built_in || has_template,
            origin,
            group,
            item,
        })
    }

    pub fn kind(&self) -> Kind<'_> {
        Kind::new(&self.group, &self.id.kind)
    }

    /// As it was written. An item of a typed list has no `kind` or `apiVersion` here.
    pub fn json(&self) -> &RawValue {
        &self.item.json
    }

    /// Always a map, with its `kind` and `apiVersion`.
    pub fn value(&self) -> Result<Value, Fault> {
        let mut value = self.item.value()?;
        make_whole(&mut value);
        Ok(value)
    }

    /// None for a kind that the policy never reads. Other projects have a Node or a StatefulSet too.
    pub fn stored(&self) -> Option<Stored<'_>> {
        let Id { kind, namespace, name } = &self.id;
        let is_read = is_built_in(&self.group, kind) || SURROUNDINGS.contains(&(&*self.group, &**kind));
        is_read.then(|| Stored { kind, namespace, name, json: self.json() })
    }
}

/// Helm writes a large whole number as `3.6e+06`, and kubectl sends that as `3600000`.
fn make_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(fields) => fields.values_mut().for_each(make_whole),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().and_then(|float| float.to_string().parse::<i64>().ok()) {
                *number = whole.into();
            }
        }
        _ => {}
    }
}

fn text_or(field: Raw<'_>, default: &str) -> String {
    Some(field.read_or_default::<String>()).filter(|text| !text.is_empty()).unwrap_or_else(|| default.to_owned())
}

fn is_built_in(group: &str, kind: &str) -> bool {
    !matches!(Kind::new(group, kind), Kind::Other(_))
}

/// Whether the policy reads a kind of this name, or a list that may hold one.
pub(super) fn is_looked_at(kind: &str) -> bool {
    let kind = kind.strip_suffix("List").unwrap_or(kind);
    kind.is_empty()
        || ["", "apps", "batch"].iter().any(|group| is_built_in(group, kind))
        || SURROUNDINGS.iter().any(|&(_, name)| name == kind)
}
