//! Registers the policy with the API server, as Kubewarden's controller would.

pub mod manifests;
mod policy_server;
mod test_host;

use std::any::Any;

use anyhow::{Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use pod_placement_e2e::{Module, PolicyServer, merged, yaml_documents, yaml_file};
use pod_placement_harness::Policy;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::{ControlPlane, eventually};

/// Where both kinds of server answer.
const PATH: &str = "/validate/policy";

/// One instance of the policy. Its server stops when it is dropped.
#[must_use]
pub struct Webhook {
    port: u16,
    configuration: Value,
    _server: Box<dyn Any + Send>,
}

impl Webhook {
    /// Replaces the server with one that takes connections and never answers.
    pub async fn hang(self) -> Result<Self> {
        let Self { port, configuration, _server: server } = self;
        drop(server);
        let silent = eventually(|| async { Ok(TcpListener::bind(("127.0.0.1", port)).await?) }).await?;
        Ok(Self { port, configuration, _server: Box::new(silent) })
    }
}

impl ControlPlane {
    /// A mutating instance, with the rules of `metadata.yml` and the rights of `deploy/rbac.yaml`.
    pub async fn install(&self, settings: &Value) -> Result<Webhook> {
        self.grant_rbac().await?;
        self.install_without_rbac(settings).await
    }

    /// As [`Self::install`], with no right to read anything.
    pub async fn install_without_rbac(&self, settings: &Value) -> Result<Webhook> {
        self.register(&yaml_file("metadata.yml")?, settings).await
    }

    /// A mutating instance that sees only one namespace.
    pub async fn install_in(&self, namespace: &str, settings: &Value) -> Result<Webhook> {
        self.grant_rbac().await?;
        self.register(&merged(yaml_file("metadata.yml")?, only_in(namespace)), settings).await
    }

    /// The instance of `deploy/keep-spread.yaml`.
    pub async fn install_keep_spread(&self, settings: &Value) -> Result<Webhook> {
        self.grant_rbac().await?;
        self.register(&yaml_file("deploy/keep-spread.yaml")?["spec"], settings).await
    }

    pub async fn install_keep_spread_in(&self, namespace: &str, settings: &Value) -> Result<Webhook> {
        self.grant_rbac().await?;
        self.register(&merged(yaml_file("deploy/keep-spread.yaml")?["spec"].take(), only_in(namespace)), settings).await
    }

    /// The validating twin of these settings, as `deploy/validating.yaml` has it.
    pub async fn install_twin(&self, settings: &Value) -> Result<Webhook> {
        let settings = merged(settings.clone(), json!({"mutate": false}));
        self.register(&yaml_file("deploy/validating.yaml")?["spec"], &settings).await
    }

    /// Applies `deploy/rbac.yaml`, unless that has been done.
    pub async fn grant_rbac(&self) -> Result<()> {
        self.deploy(&yaml_documents("deploy/rbac.yaml")?).await.map(drop)
    }

    /// Registers each ClusterAdmissionPolicy, and creates each other object unless it exists.
    pub async fn deploy(&self, objects: &[Value]) -> Result<Vec<Webhook>> {
        let mut webhooks = Vec::new();
        for object in objects {
            if manifests::is_policy(object) {
                webhooks.push(self.register(&object["spec"], &object["spec"]["settings"]).await?);
            } else if self.get(object).await.is_err() {
                self.create(object).await?;
            }
        }
        Ok(webhooks)
    }

    /// Does what Kubewarden's controller does for the `spec` of a ClusterAdmissionPolicy with these settings.
    pub async fn register(&self, spec: &Value, settings: &Value) -> Result<Webhook> {
        let kind = if spec["mutating"] == true { "Mutating" } else { "Validating" };
        if let Some(fault) = Module::built().fault_in(settings)? {
            bail!("invalid settings: {fault}");
        }
        let (port, server) = match PolicyServer::program() {
            Some(program) => policy_server::start(&program, self.access(), spec, settings)?,
            None => test_host::start(self.access(), settings).await?,
        };
        // The API server calls mutating webhooks in order of name, so later instances run later.
        let path = format!("/apis/admissionregistration.k8s.io/v1/{}webhookconfigurations", kind.to_lowercase());
        let name = format!("{}-{}", kind.to_lowercase(), self.list(&path).await?.len());
        let authority = BASE64_STANDARD.encode(std::fs::read(self.access().file("ca.crt"))?);
        let webhook = |role: &str, path: &str, rules: &Value| {
            json!({
                "name": format!("{role}.{name}.example"), "admissionReviewVersions": ["v1"], "sideEffects": "None", "rules": rules,
                "clientConfig": {"url": format!("https://127.0.0.1:{port}{path}"), "caBundle": authority},
            })
        };
        let mut policy = webhook("policy", PATH, &spec["rules"]);
        for field in ["namespaceSelector", "objectSelector", "matchConditions", "failurePolicy", "timeoutSeconds"] {
            policy[field] = spec[field].clone();
        }

        // A configuration takes effect after a delay. A second webhook that always fails shows when.
        let on_config_maps =
            json!([{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["CREATE"]}]);
        let mut tripwire = webhook("tripwire", "/missing", &on_config_maps);
        tripwire["objectSelector"] = json!({"matchLabels": {"tripwire": name}});
        let configuration = json!({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": format!("{kind}WebhookConfiguration"),
            "metadata": {"name": name}, "webhooks": [policy, tripwire],
        });
        self.create(&configuration).await?;
        eventually(|| async {
            ensure!(self.is_in_effect(&configuration).await?, "the webhook is not in effect");
            Ok(())
        })
        .await?;
        Ok(Webhook { port, configuration, _server: server })
    }

    /// Removes the instance that was registered last.
    pub async fn uninstall(&self, webhook: Webhook) -> Result<()> {
        self.delete(&webhook.configuration).await?;
        let configuration = &webhook.configuration;
        eventually(|| async {
            ensure!(!self.is_in_effect(configuration).await?, "the webhook is still in effect");
            Ok(())
        })
        .await
    }

    async fn is_in_effect(&self, configuration: &Value) -> Result<bool> {
        let name = &configuration["metadata"]["name"];
        let metadata = json!({"name": name, "namespace": "default", "labels": {"tripwire": name}});
        let bait = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata});
        Ok(self.dry_run(&bait).await?.refusal().is_some())
    }
}

fn only_in(namespace: &str) -> Value {
    let is_named = json!({"key": "kubernetes.io/metadata.name", "operator": "In", "values": [namespace]});
    json!({"namespaceSelector": {"matchExpressions": [is_named]}})
}
