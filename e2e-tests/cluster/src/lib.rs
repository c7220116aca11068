//! A real Kubernetes control plane on loopback, with `policy.wasm` behind an admission webhook.
//!
//! There are Node objects but no kubelets, so pods are scheduled and never run.

mod api;
mod control_plane;
mod kubelet;
mod live_host;
pub mod objects;
mod pki;
mod webhook;
mod workloads;

pub use api::{Api, Reply};
pub use control_plane::ControlPlane;
pub use live_host::LiveHost;
pub use webhook::{Webhook, manifests};
pub use workloads::Placement;

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

const PATIENCE: Duration = Duration::from_secs(120);

/// Retries until `attempt` succeeds, and gives its last error if it never does.
pub async fn eventually<T, F: Future<Output = Result<T>>>(mut attempt: impl FnMut() -> F) -> Result<T> {
    let start = Instant::now();
    loop {
        match attempt().await {
            Err(_) if start.elapsed() < PATIENCE => {
                tokio::time::sleep((start.elapsed() / 4).clamp(Duration::from_millis(20), Duration::from_secs(1)))
                    .await;
            }
            result => return result.with_context(|| format!("still so after {PATIENCE:?}")),
        }
    }
}
