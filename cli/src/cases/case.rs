//! One case, and the request that it stands for.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use pod_placement::host::Host;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::expectation::Expectation;
use super::objects::{self, ShortNode};
use super::{merged, typed};
use crate::kubewarden::{Answer, OfflineCluster, Policy, SharedHost, request};
use crate::request::{check_shape, nth_pod, text};
use crate::settings;

const USUAL_USER: &str = "dev";
const CONTROLLER: &str = "system:kube-controller-manager";

/// docs/testing.md describes each field.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Written {
    name: String,
    settings: Value,
    #[serde(default)]
    object: Value,
    replica: Option<u32>,
    old: Option<Map<String, Value>>,
    old_settings: Option<Value>,
    scale_to: Option<u32>,
    bind_to: Option<String>,
    namespace: Option<String>,
    user: Option<Value>,
    #[serde(default)]
    request: Value,
    namespace_metadata: Option<Map<String, Value>>,
    #[serde(default)]
    nodes: Vec<ShortNode>,
    #[serde(default)]
    cluster: Vec<Value>,
    host_error: Option<HostError>,
    expect: Value,
}

/// Why every read of the cluster fails.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(variant_identifier)]
pub enum HostError {
    /// The policy's `contextAwareResources` lack the kind.
    NotGranted,
    /// RBAC forbids it.
    Forbidden,
}

enum Action {
    Create,
    CreateReplica(u32),
    /// With the settings that the old object was admitted under, if any.
    Update(Value, Option<Value>),
    Scale(u32),
    Bind(String),
}

pub struct Case {
    pub name: String,
    pub settings: Value,
    pub host_error: Option<HostError>,
    object: Value,
    action: Action,
    namespace: String,
    user: Option<Value>,
    request_patch: Value,
    cluster: Vec<Value>,
    expectation: Expectation,
}

/// What came of a case.
pub struct Trial {
    pub request: Value,
    /// Or why the settings are invalid.
    pub answer: Result<Answer, String>,
}

impl Case {
    pub(super) fn read(fields: &Value, folder: &Path) -> Result<Self> {
        let written: Written = typed(fields)?;
        let object = objects::one(&written.object, folder).context("object")?;
        let own_namespace = object["metadata"]["namespace"].as_str();
        let namespace = own_namespace.or(written.namespace.as_deref()).unwrap_or("default").to_owned();

        let mut cluster = Vec::new();
        for given in &written.cluster {
            cluster.extend(objects::all(given, folder).context("cluster")?);
        }
        cluster.extend(written.nodes.iter().enumerate().map(|(index, node)| node.in_full(index)));
        cluster.extend(written.namespace_metadata.clone().map(
            |metadata| json!({"kind": "Namespace", "metadata": merged(metadata.into(), &json!({"name": namespace}))}),
        ));
        let action = written.action(&object, folder)?;
        if !matches!(action, Action::Create) {
            cluster.push(object.clone());
        }
        Ok(Self {
            settings: settings_at(&written.settings, folder)?,
            expectation: Expectation::read(&written.expect).context("expect")?,
            user: written.user.map(|user| if user.is_string() { json!({"username": user}) } else { user }),
            name: written.name,
            host_error: written.host_error,
            request_patch: written.request,
            object,
            action,
            namespace,
            cluster,
        })
    }

    /// What answers the policy's questions about the cluster.
    pub fn host(&self) -> SharedHost {
        match self.host_error {
            Some(error) => Arc::new(error),
            None => Arc::new(OfflineCluster::new(&self.cluster)),
        }
    }

    pub fn run(&self, policy: &dyn Policy, host: &SharedHost) -> Result<Trial> {
        let mut request = self.request(policy)?;
        if let Some(user) = &self.user {
            request["userInfo"] = user.clone();
        }
        let request = merged(request, &self.request_patch);
        let answer = match policy.fault_in(&self.settings)? {
            Some(fault) => Err(fault),
            None => Ok(policy.admit(&request, &self.settings, host)?),
        };
        Ok(Trial { request, answer })
    }

    /// A diff from what was expected to what happened. Empty if the case passes.
    pub fn mismatch(&self, trial: &Trial) -> Result<Vec<String>> {
        self.expectation.mismatch(trial, &self.cluster)
    }

    fn request(&self, policy: &dyn Policy) -> Result<Value> {
        let create = |object, user| request::create(object, &self.namespace, Some(user));
        Ok(match &self.action {
            Action::Create => create(self.object.clone(), USUAL_USER),
            Action::CreateReplica(ordinal) => create(nth_pod(&self.object, Some(*ordinal))?, CONTROLLER),
            Action::Update(old, None) => request::update(create(self.object.clone(), USUAL_USER), old.clone()),
            Action::Update(old, Some(settings)) => {
                let answer = policy.admit(&create(old.clone(), USUAL_USER), settings, &self.host())?;
                ensure!(
                    answer.refusal.is_none(),
                    "oldSettings refuse the old object: {}",
                    answer.refusal.unwrap_or_default()
                );
                request::update(create(self.object.clone(), USUAL_USER), answer.applied_to(old)?)
            }
            Action::Scale(replicas) => request::scale(create(self.object.clone(), USUAL_USER), *replicas),
            Action::Bind(node) => request::bind(text(&self.object["metadata"]["name"]), node, &self.namespace),
        })
    }
}

impl Written {
    fn action(&self, object: &Value, folder: &Path) -> Result<Action> {
        let is_update = self.old.is_some() || self.old_settings.is_some();
        Ok(match (self.replica, is_update, self.scale_to, &self.bind_to) {
            (None, false, None, None) => Action::Create,
            (Some(ordinal), false, None, None) => check_shape(object).map(|()| Action::CreateReplica(ordinal))?,
            (None, false, Some(replicas), None) => Action::Scale(replicas),
            (None, false, None, Some(node)) => Action::Bind(node.clone()),
            (None, true, None, None) => {
                let own = match &self.object {
                    Value::String(file) => Map::from_iter([("file".to_owned(), file.as_str().into())]),
                    given => given.as_object().cloned().unwrap_or_default(),
                };
                let old: Value = own.into_iter().chain(self.old.clone().unwrap_or_default()).collect();
                let settings = self.old_settings.as_ref().map(|given| settings_at(given, folder)).transpose()?;
                Action::Update(objects::one(&old, folder).context("old")?, settings)
            }
            _ => bail!("a case is one request, so it takes only one of replica, old, scaleTo and bindTo"),
        })
    }
}

/// In place, or in the file that is named.
fn settings_at(given: &Value, folder: &Path) -> Result<Value> {
    given.as_str().map_or_else(|| Ok(given.clone()), |file| Ok(settings::read_unchecked(&folder.join(file))?.1))
}

/// In Kubewarden's words.
impl Host for HostError {
    fn call(&self, _: &str, _: &[u8]) -> Result<Vec<u8>, String> {
        Err(match self {
            Self::NotGranted => "Policy has not been granted access to Kubernetes resources.".into(),
            Self::Forbidden => "ApiError: Forbidden\n\nStack backtrace:\n   0: frame".into(),
        })
    }
}
