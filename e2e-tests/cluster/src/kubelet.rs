//! Stands in for every kubelet: a bound pod becomes Ready, and a deleted one goes.

use futures::StreamExt;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::runtime::{WatchStreamExt, watcher};
use serde_json::json;

use crate::Api;

const AT_ONCE: usize = 32;

pub async fn run(api: Api) {
    // A pod with this label only takes up room. Leaving it Pending halves the cost of filling a cluster.
    let bound = watcher::Config::default().fields("spec.nodeName!=").labels("!ballast");
    let pods = watcher(kube::Api::<Pod>::all(api.client()), bound).default_backoff().applied_objects();
    pods.for_each_concurrent(AT_ONCE, |pod| async {
        let Ok(pod) = pod else { return };
        let path = format!("/api/v1/namespaces/{}/pods/{}", pod.namespace().unwrap_or_default(), pod.name_any());
        // The uid keeps a late event from touching a StatefulSet's next pod of the same name.
        // Either request fails if the pod has already gone, which is as good.
        if pod.metadata.deletion_timestamp.is_some() {
            let _ =
                api.send("DELETE", &path, &json!({"gracePeriodSeconds": 0, "preconditions": {"uid": pod.uid()}})).await;
        } else if pod.status.as_ref().and_then(|status| status.phase.as_deref()) == Some("Pending") {
            let status = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
            let _ = api
                .send("PATCH", &format!("{path}/status"), &json!({"metadata": {"uid": pod.uid()}, "status": status}))
                .await;
        }
    })
    .await;
}
