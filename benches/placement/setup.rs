//! Starts control planes and fills them.

use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use pod_placement_cluster_tests::objects::{App, namespace, node};
use pod_placement_cluster_tests::{ControlPlane, Webhook};
use pod_placement_model::meaning::ZONE;
use serde_json::{Value, json};

use crate::contender::Contender;

/// Enough to keep the control plane busy.
pub const AT_ONCE: usize = 12;
/// For the scheduler to see what has been created.
const CATCH_UP: Duration = Duration::from_secs(2);

/// A control plane with each contender's namespace and instances of the policy.
pub async fn start(contenders: &[Contender]) -> Result<(ControlPlane, Vec<Webhook>)> {
    let (cluster, mut instances) = (ControlPlane::start().await?, Vec::new());
    for contender in contenders {
        let name = contender.namespace();
        cluster.create(&namespace(&name, json!({}))).await?;
        let Some(settings) = contender.settings() else { continue };
        instances.push(cluster.install_in(&name, &settings).await?);
        // Light would have this instance too, but is never measured where a deletion cost decides.
        if *contender == Contender::HighAvailability {
            instances.push(cluster.install_keep_spread_in(&name, &settings).await?);
        }
    }
    Ok((cluster, instances))
}

/// Runs so many of the tasks at a time.
pub async fn side_by_side<T>(
    at_once: usize,
    tasks: impl Iterator<Item = impl Future<Output = Result<T>>>,
) -> Result<Vec<T>> {
    stream::iter(tasks).buffer_unordered(at_once).try_collect().await
}

/// Creates the objects in any order, and lets the scheduler see them.
pub async fn fill(cluster: &ControlPlane, objects: impl Iterator<Item = Value>) -> Result<()> {
    side_by_side(AT_ONCE, objects.map(async |object| cluster.create(&object).await.map(drop))).await?;
    tokio::time::sleep(CATCH_UP).await;
    Ok(())
}

pub fn node_name(index: usize) -> String {
    format!("n{index}")
}

/// Empty nodes, dealt to three zones.
pub fn nodes(count: usize) -> impl Iterator<Item = Value> {
    (0..count).map(|index| node(&node_name(index), json!({ZONE: format!("z{}", index % 3)})))
}

/// A Pod that is already on its node, and that the stand-in for the kubelet leaves alone.
pub fn ballast(app: App, node: &str) -> Value {
    app.labels(json!({"ballast": ""})).spec(json!({"nodeName": node})).kind("Pod")
}
