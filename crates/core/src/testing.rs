//! A short way to write one request and its cluster, for the table tests.

use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::cluster::{Snapshot, Stored};
use crate::kubernetes::names::{HOSTNAME, PREFERRED, REQUIRED, ZONE};
use crate::kubernetes::{Kind, Object, Pod};
use crate::{Action, Decision, Fault, Request, Settings, User, record};

const NAMESPACE: &str = "shop";

pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

pub fn checked(settings: &str) -> Result<Settings, Fault> {
    let settings = Settings::parse(&yaml(settings).to_string())?;
    settings.check().map(|()| settings)
}

pub struct Case {
    settings: Settings,
    kind: String,
    object: Box<RawValue>,
    old: Option<Box<RawValue>>,
    user: &'static str,
    cluster: Vec<Value>,
}

impl Case {
    /// The object is by default a Pod labelled `app: web`. It may set `kind`, `name`, `labels`, `annotations`,
    /// `owner`, `ownerName`, `replicas`, the pod's `spec` and the `workload`'s, and four short forms of
    /// affinity: `terms`, `prefers`, `apart` and `together`.
    pub fn new(settings: &str, object: &str) -> Self {
        let settings = checked(settings).unwrap();
        let given = yaml(object);
        let kind = given["kind"].as_str().unwrap_or("Pod").to_owned();
        let object = to_raw_value(&build(&kind, &given)).unwrap();
        Self { settings, object, kind, old: None, user: "dev", cluster: Vec::new() }
    }

    /// As an update of this stored object.
    pub fn updating(self, old: &str) -> Self {
        Self { old: Some(to_raw_value(&build(&self.kind, &yaml(old))).unwrap()), ..self }
    }

    pub fn by(self, user: &'static str) -> Self {
        Self { user, ..self }
    }

    /// With this object in the cluster.
    pub fn with(mut self, object: &str) -> Self {
        self.cluster.push(yaml(object));
        self
    }

    /// On these nodes, named `n0` and so on. Each may set `zone`, `labels`, `taints` and what it `has`.
    pub fn on(mut self, nodes: &str) -> Self {
        for (index, given) in yaml(nodes).as_array().unwrap().iter().enumerate() {
            let (name, mut labels) = (format!("n{index}"), given.get("labels").cloned().unwrap_or(json!({})));
            json_patch::merge(&mut labels, &json!({HOSTNAME: name, ZONE: given["zone"]}));
            let metadata = json!({"name": name, "labels": labels});
            self.cluster.push(
                json!({"kind": "Node", "metadata": metadata, "spec": given, "status": {"allocatable": given["has"]}}),
            );
        }
        self
    }

    pub fn decide(&self) -> Decision {
        let texts: Vec<_> = self.cluster.iter().map(|object| to_raw_value(object).unwrap()).collect();
        let stored = self.cluster.iter().zip(&texts).map(|(object, json)| {
            let (kind, name) = (object["kind"].as_str().unwrap(), object["metadata"]["name"].as_str().unwrap());
            Stored { kind, namespace: NAMESPACE, name, json }
        });
        let (new, old) = (&self.object(), self.old.as_deref().map(|old| self.read(old)));
        let action = old.as_ref().map_or(Action::Create(new), |old| Action::Update { old, new });
        let request = Request { namespace: NAMESPACE, user: User::named(self.user), action };
        crate::decide(&request, &self.settings, &stored.collect::<Snapshot<'_>>()).unwrap()
    }

    pub fn codes(&self) -> Vec<&'static str> {
        self.decide().findings.iter().map(|finding| finding.code).collect()
    }

    /// The rules that the pod gains, in the record's words.
    pub fn added(&self) -> Vec<String> {
        let (object, mut added) = (self.object(), Vec::new());
        let mut pod = object.pod(NAMESPACE).unwrap();
        for edit in self.decide().edits {
            added.extend(edit.change.apply(&mut pod).map(|at| record::describe(&pod, at)));
        }
        added
    }

    /// Looks at the pod as the scheduler will see it.
    pub fn placed<T>(&self, look: impl FnOnce(&Pod<'_>) -> T) -> T {
        let object = self.object();
        let mut pod = object.pod(NAMESPACE).unwrap();
        for edit in self.decide().edits {
            edit.change.apply(&mut pod);
        }
        look(&pod)
    }

    /// All the rules that the pod ends with, in the record's words.
    pub fn rules(&self) -> Vec<String> {
        self.placed(|pod| record::rules(pod).into_iter().map(|rule| rule.text).collect())
    }

    fn object(&self) -> Object<'_> {
        self.read(&self.object)
    }

    fn read<'a>(&'a self, object: &'a RawValue) -> Object<'a> {
        let kind = ["", "apps", "batch"]
            .map(|group| Kind::new(group, &self.kind))
            .into_iter()
            .find(|it| !matches!(it, Kind::Other(_)));
        Object::read(kind.unwrap(), object).unwrap()
    }
}

pub fn with_pod(object: &str, look: impl FnOnce(&Pod<'_>)) {
    Case::new("allowNodeName: false", object).placed(look);
}

fn build(kind: &str, given: &Value) -> Value {
    let or = |field: &str, default: Value| given.get(field).cloned().unwrap_or(default);
    let mut spec = or("spec", json!({}));
    let list = |field: &str| given[field].as_array().cloned().unwrap_or_default();
    let mut push = |path: &[&str], item: Value| {
        let list = path.iter().fold(&mut spec["affinity"], |value, key| &mut value[key]);
        *list = list.as_array().into_iter().flatten().cloned().chain([item]).collect();
    };
    for term in list("terms") {
        push(&["nodeAffinity", REQUIRED, "nodeSelectorTerms"], json!({"matchExpressions": term}));
    }
    for requirement in list("prefers") {
        push(&["nodeAffinity", PREFERRED], json!({"weight": 1, "preference": {"matchExpressions": [requirement]}}));
    }
    for (short, field) in [("apart", "podAntiAffinity"), ("together", "podAffinity")] {
        for term in list(short) {
            match term.get("weight") {
                Some(weight) => push(&[field, PREFERRED], json!({"weight": weight, "podAffinityTerm": term})),
                None => push(&[field, REQUIRED], term),
            }
        }
    }
    let owner = |kind| json!([{"apiVersion": "apps/v1", "kind": kind, "name": or("ownerName", "web".into()), "controller": true}]);
    let metadata = json!({
        "name": or("name", "web".into()), "labels": or("labels", json!({"app": "web"})),
        "annotations": given["annotations"], "ownerReferences": given.get("owner").map(owner),
    });
    let template = json!({"metadata": metadata, "spec": spec});
    if kind == "Pod" {
        return template;
    }
    let mut workload = json!({"replicas": or("replicas", 3.into()), "selector": {"matchLabels": metadata["labels"]}, "template": template});
    json_patch::merge(&mut workload, &or("workload", json!({})));
    json!({"metadata": {"name": metadata["name"]}, "spec": workload})
}
