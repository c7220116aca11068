//! Answers the policy's host calls from the API server.

use std::sync::Arc;

use anyhow::{Result, ensure};
use pod_placement::host::Host;
use pod_placement_e2e::Module;
use pod_placement_harness::query::Query;
use pod_placement_harness::{Answer, Policy, SharedHost};
use serde_json::Value;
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

    async fn answer(&self, query: &Query) -> Result<Vec<u8>> {
        let path = collection(&query.api_version, &query.kind, query.namespace.as_deref())?;
        let Some(name) = &query.name else {
            // From the API server's cache, which like Kubewarden's is only as fresh as its watch.
            return Ok(query.list(self.api.list(&format!("{path}?resourceVersion=0")).await?.iter()));
        };
        let reply = self.api.send("GET", &format!("{path}/{name}"), &Value::Null).await?;
        ensure!(reply.status != 404, query.not_found());
        Ok(reply.accepted()?.body.to_string().into_bytes())
    }
}

impl Host for LiveHost {
    fn call(&self, _: &str, query: &[u8]) -> Result<Vec<u8>, String> {
        self.runtime.block_on(self.answer(&Query::read(query)?)).map_err(|error| error.to_string())
    }
}
