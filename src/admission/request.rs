//! Turns an AdmissionRequest into the core's typed request.

use pod_placement_core::json::{Raw, Text};
use pod_placement_core::kubernetes::{Kind, Labels, Object};
use pod_placement_core::{Action, Cluster, Decision, Error, Fault, Request, Settings, User, Within, decide};
use serde::Deserialize;

use pod_placement_core::json::{Json, Shape};

pub const PAYLOAD: Shape = Shape::Only(&[
    ("request", Shape::Only(&[("object", Object::SHAPE), ("oldObject", Object::SHAPE)])),
    ("settings", Settings::SHAPE),
]);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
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
    #[serde(default)]
    user_info: Raw<'a>,
    #[serde(skip)]
    object: Option<&'a Json<'a>>,
    #[serde(skip)]
    old_object: Option<&'a Json<'a>>,
}

/// A request's `kind` or `resource`.
#[derive(Default, Deserialize)]
#[serde(bound = "'de: 'a")]
struct Type<'a> {
    #[serde(default)]
    group: Text<'a>,
    #[serde(alias = "resource")]
    kind: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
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

impl<'a> AdmissionRequest<'a> {
    pub fn read(payload: &'a Json<'a>) -> Result<Self, Fault> {
        let request = payload.at(&["request"]).ok_or_else(|| Fault::at("request", "is missing"))?;
        let [object, old_object] = ["object", "oldObject"].map(|field| request.at(&[field]).filter(|it| !it.is_null()));
        Ok(Self { object, old_object, ..Self::deserialize(request).within("request")? })
    }

    pub fn decide(&self, settings: &Settings, cluster: &dyn Cluster) -> Result<Decision, Error> {
        let heading = || self.object.and_then(|it| Heading::deserialize(it).ok()).unwrap_or_default();
        let namespace = if self.namespace.is_empty() { heading().metadata.namespace } else { self.namespace.clone() };
        let UserInfo { username, groups } = self.user_info.read("request.userInfo")?;
        let user = User { name: username, groups: groups.unwrap_or_default() };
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
            ("CREATE", "", _) => self.typed(self.object, "object").and_then(|new| ask(Action::Create(&new))),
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

    /// The path to the pod's `metadata` and `spec`, or to a Binding's `metadata`.
    pub fn template_path(&self) -> &'static [&'static str] {
        if &*self.kind.kind == "Binding" { &[] } else { self.kind().template_path() }
    }

    fn kind(&self) -> Kind<'_> {
        Kind::new(&self.kind.group, &self.kind.kind)
    }

    fn typed<'s>(&'s self, json: Option<&'s Json<'s>>, field: &str) -> Result<Object<'s>, Error> {
        let json = json.ok_or_else(|| Fault::at(field, "is missing").within(&"request"))?;
        Ok(Object::from_tree(self.kind(), json)?)
    }

    fn update(&self, ask: impl Fn(Action<'_>) -> Result<Decision, Error>) -> Result<Decision, Error> {
        let (old, new) = (&self.typed(self.old_object, "oldObject")?, &self.typed(self.object, "object")?);
        let [before, after] = [self.old_object, self.object].map(|json| json?.at(self.template_path()));
        ask(match self.kind() {
            Kind::Pod => Action::Update { old, new },
            _ if before == after => Action::Resize { old, new },
            Kind::DaemonSet if beyond_reach(before).eq(beyond_reach(after)) => Action::Reapply { old, new },
            _ => Action::Update { old, new },
        })
    }

    fn scale(&self) -> Option<Action<'_>> {
        let resource: Type<'_> = self.resource.read_or_default();
        let kinds = [Kind::Deployment, Kind::StatefulSet, Kind::ReplicaSet, Kind::ReplicationController];
        let is_named =
            |kind: &Kind<'_>| resource.kind.strip_suffix('s').is_some_and(|it| it.eq_ignore_ascii_case(kind.name()));
        let kind = kinds.into_iter().find(|kind| is_named(kind) && kind.group() == &*resource.group)?;
        // A Scale leaves out a count of zero.
        let count = |scale: &Json<'_>| scale.at(&["spec", "replicas"]).map_or(Some(0), |it| u32::deserialize(it).ok());
        Some(Action::Scale { kind, name: &self.name, from: count(self.old_object?)?, to: count(self.object?)? })
    }
}

/// The fields of a DaemonSet's template that the policy never changes.
fn beyond_reach<'t, 'a>(template: Option<&'t Json<'a>>) -> impl Iterator<Item = &'t (Text<'a>, Json<'a>)> {
    let fields = ["metadata", "spec"].into_iter().filter_map(move |part| template?.at(&[part])).flat_map(Json::fields);
    fields.filter(|(key, _)| !["annotations", "affinity", "tolerations"].contains(&&**key))
}
