//! Answers the policy's host calls from the API server.

use std::sync::Arc;

use anyhow::{Result, ensure};
use kubewarden_policy_sdk::host_capabilities::kubernetes::GetResourceRequest;
use pod_placement::Host;
use pod_placement_cli::{Answer, OfflineCluster, Policy, SharedHost};
use pod_placement_e2e::Module;
use serde_json::{Value, json};
use tokio::runtime::Handle;

use crate::api::{Api, collection};

/// Reads the cluster as one user.
pub struct LiveHost {
    api: Api,
    runtime: Handle,
}

impl LiveHost {
    /// Runs an AdmissionRequest through `policy.wasm`.
    pub async fn admit(api: &Api, request: Value, settings: Value) -> Result<Answer> {
        let host: SharedHost = Arc::new(Self { api: api.clone(), runtime: Handle::current() });
        tokio::task::spawn_blocking(move || Module::built().admit(&request, &settings, &host)).await?
    }

    async fn answer(&self, operation: &str, query: &[u8]) -> Result<Value> {
        if operation == "list_resources_all" {
            let nodes = self.api.list("/api/v1/nodes").await?;
            return Ok(json!({"items": nodes.iter().map(OfflineCluster::masked_node).collect::<Vec<_>>()}));
        }
        let query: GetResourceRequest = serde_json::from_slice(query)?;
        let path = collection(&query.api_version, &query.kind, query.namespace.as_deref())?;
        let reply = self.api.send("GET", &format!("{path}/{}", query.name), &Value::Null).await?;
        ensure!(reply.status != 404, OfflineCluster::not_found(&query));
        Ok(reply.accepted()?.body)
    }
}

impl Host for LiveHost {
    fn call(&self, operation: &str, query: &[u8]) -> Result<Vec<u8>, String> {
        let answer = self.runtime.block_on(self.answer(operation, query)).map_err(|error| error.to_string())?;
        Ok(answer.to_string().into_bytes())
    }
}
