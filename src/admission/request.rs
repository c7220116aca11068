//! Turns an AdmissionRequest into the core's typed request.

use pod_placement_core::edit::Edit;
use pod_placement_core::json::{self, Raw, Text};
use pod_placement_core::kubernetes::{Kind, Labels, Object};
use pod_placement_core::{Action, Cluster, Decision, Error, Fault, Request, Settings, User, decide};
use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer};

use super::splice::splice;
use crate::json::{Json, Shape};

const POD_SPEC: [(&str, Shape); 2] = [("containers", Shape::FLAT), ("initContainers", Shape::FLAT)];
const TEMPLATE: Shape = Shape(&[("metadata", Shape::FLAT), ("spec", Shape(&POD_SPEC))]);
/// The maps that the core reads a few fields of. Opening them in the first pass spares a second pass over
/// the rest. It serves every kind, since the kind may come later in the payload than the object.
pub(super) const OBJECT: Shape = Shape(&[
    ("metadata", Shape::FLAT),
    (
        "spec",
        Shape(&[
            POD_SPEC[0],
            POD_SPEC[1],
            ("template", TEMPLATE),
            ("jobTemplate", Shape(&[("spec", Shape(&[("template", TEMPLATE)]))])),
        ]),
    ),
]);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a", expecting = "a map")]
pub struct AdmissionRequest<'a> {
    operation: Text<'a>,
    kind: Type<'a>,
    #[serde(default)]
    resource: Raw<'a>,
    #[serde(default)]
    sub_resource: Text<'a>,
    #[serde(default)]
    name: Text<'a>,
    #[serde(default)]
    namespace: Text<'a>,
    user_info: Option<UserInfo<'a>>,
    #[serde(default, deserialize_with = "opened")]
    object: Json<'a>,
    #[serde(default, deserialize_with = "opened")]
    old_object: Json<'a>,
}

/// A request's `kind` or `resource`.
#[derive(Default, Deserialize)]
#[serde(bound = "'de: 'a", expecting = "a map")]
struct Type<'a> {
    #[serde(default)]
    group: Text<'a>,
    #[serde(alias = "resource")]
    kind: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a", expecting = "a map")]
struct UserInfo<'a> {
    username: Text<'a>,
    groups: Option<Vec<Text<'a>>>,
}

/// What is read of a Binding, and of any object whose request names no namespace.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Heading<'a> {
    metadata: Reference<'a>,
    target: Reference<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Reference<'a> {
    name: Text<'a>,
    namespace: Text<'a>,
    annotations: Raw<'a>,
}

fn opened<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Json<'a>, D::Error> {
    OBJECT.deserialize(deserializer)
}

impl<'a> AdmissionRequest<'a> {
    pub fn decide(&self, settings: &Settings, cluster: &dyn Cluster) -> Result<Decision, Error> {
        let heading = || Heading::deserialize(&self.object).unwrap_or_default();
        let namespace = if self.namespace.is_empty() { heading().metadata.namespace } else { self.namespace.clone() };
        let user = self
            .user_info
            .as_ref()
            .map(|it| User { name: it.username.clone(), groups: it.groups.clone().unwrap_or_default() });
        let user = user.unwrap_or_default();
        let ask = |action: Action<'_>| {
            decide(&Request { namespace: &namespace, user: user.clone(), action }, settings, cluster)
        };

        let decision = match (&*self.operation, &*self.sub_resource, self.kind()) {
            // There, not even an object that cannot be read is the policy's business.
            _ if settings.exempt.for_namespace(&namespace).is_some() => Ok(Decision::default()),
            ("CREATE", "" | "binding", Kind::Other("Binding")) if self.kind.group.is_empty() => {
                let Heading { metadata, target } = heading();
                let annotations: Labels<'_> = metadata.annotations.read_or_default();
                ask(Action::Bind { pod: &metadata.name, node: &target.name, annotations: &annotations })
            }
            ("UPDATE", "scale", _) => self.scale().map_or_else(|| Ok(Decision::default()), ask),
            ("CREATE", "", _) => self.read(&self.object).and_then(|new| ask(Action::Create(&new))),
            ("UPDATE", "", _) => self.update(ask),
            ("", ..) => return Err(Fault::at("request.operation", "is missing").into()),
            _ => Ok(Decision::default()),
        };
        match decision {
            // A custom kind may keep anything under the names that a workload has.
            Err(Error::Object(_)) if matches!(self.kind(), Kind::Other(_)) => Ok(Decision::default()),
            decision => decision,
        }
    }

    pub fn into_edited(self, edits: &[Edit]) -> Result<Json<'a>, Fault> {
        let template_path = if &*self.kind.kind == "Binding" { &[] } else { self.kind().template_path() };
        splice(self.object, self.old_object, template_path, edits)
    }

    fn kind(&self) -> Kind<'_> {
        Kind::new(&self.kind.group, &self.kind.kind)
    }

    fn read<'s>(&'s self, json: &'s Json<'s>) -> Result<Object<'s>, Error> {
        if json.is_null() {
            return Err(Fault::at("request", "object or oldObject is missing").into());
        }
        Ok(Object::read(self.kind(), json)?)
    }

    fn update(&self, ask: impl Fn(Action<'_>) -> Result<Decision, Error>) -> Result<Decision, Error> {
        let (old, new, path) = (&self.read(&self.old_object)?, &self.read(&self.object)?, self.kind().template_path());
        let keeps_template = self.kind() != Kind::Pod && self.object.at(path) == self.old_object.at(path);
        ask(if keeps_template { Action::Resize { old, new } } else { Action::Update { old, new } })
    }

    fn scale(&self) -> Option<Action<'_>> {
        let resource: Type<'_> = self.resource.read_or_default();
        let kinds = [Kind::Deployment, Kind::StatefulSet, Kind::ReplicaSet, Kind::ReplicationController];
        let is_named =
            |kind: &Kind<'_>| resource.kind.strip_suffix('s').is_some_and(|it| it.eq_ignore_ascii_case(kind.name()));
        let kind = kinds.into_iter().find(|kind| is_named(kind) && kind.group() == &*resource.group)?;
        // A Scale leaves out a count of zero.
        let count = |scale: &Json<'_>| scale.at(&["spec", "replicas"]).map_or(Some(0), |it| json::read(it).ok());
        Some(Action::Scale { kind, name: &self.name, from: count(&self.old_object)?, to: count(&self.object)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    /// A field that is left raw reads the same as one that is opened, and opening one that the core keeps
    /// as text panics.
    #[rstest]
    fn the_shape_changes_nothing_that_the_core_reads(
        #[values(Kind::Pod, Kind::Deployment, Kind::CronJob)] kind: Kind<'static>,
    ) {
        let container = r#"[{"resources":{"limits":{"cpu":2}}}]"#;
        let pod = format!(
            r#"{{"metadata":{{"labels":{{"a":"b"}}}},"spec":{{"containers":{container},"initContainers":{container}}}}}"#
        );
        let text = kind.template_path().iter().rev().fold(pod, |inner, key| format!(r#"{{"{key}":{inner}}}"#));
        for shape in [OBJECT, Shape::FLAT] {
            let tree = Json::read(&text, shape).unwrap();
            let object = Object::read(kind, &tree).unwrap();
            let pod = object.pod("shop").unwrap();
            assert_eq!((pod.labels.get("a"), pod.demand().requests["cpu"].to_string()), (Some("b"), "2".to_owned()));
        }
    }
}
