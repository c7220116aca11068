//! Kubewarden logs each call that fails, and hangs on a list that RBAC forbids.

use std::sync::{Arc, Mutex};

use pod_placement::host::{Host, PROBE};
use pod_placement_e2e::{Module, merged, samples};
use pod_placement_harness::{Policy, SharedHost, request};
use rstest::rstest;
use serde_json::{Value, json};

use crate::cost::volumes;

struct Call {
    query: Value,
    answer: Result<Vec<u8>, String>,
}

struct Recorder {
    cluster: SharedHost,
    forbidden: Option<&'static str>,
    calls: Mutex<Vec<Call>>,
}

impl Host for Recorder {
    fn call(&self, operation: &str, written: &[u8]) -> Result<Vec<u8>, String> {
        let query: Value = serde_json::from_slice(written).unwrap();
        let answer = match query["kind"].as_str() == self.forbidden {
            true => Err("Forbidden".to_owned()),
            false => self.cluster.call(operation, written),
        };
        self.calls.lock().unwrap().push(Call { query, answer: answer.clone() });
        answer
    }
}

/// For a StatefulSet with volumes, under Karpenter.
fn calls(forbidden: Option<&'static str>) -> Vec<Call> {
    let claims = json!({"kind": "StatefulSet", "spec": {"volumeClaimTemplates": [{"metadata": {"name": "data"}}]}});
    let request = request::create(merged(samples::deployment(&samples::pod(0), 3), claims), "shop", Some("dev"));
    let settings = json!({"capacity": "Warn", "autoscaler": {"karpenter": true}});
    let recorder =
        Arc::new(Recorder { cluster: samples::cluster_with(3, volumes()), forbidden, calls: Mutex::default() });
    let answer = Module::built().admit(&request, &settings, &(recorder.clone() as SharedHost)).unwrap();
    assert_eq!(answer.refusal, None);
    std::mem::take(&mut *recorder.calls.lock().unwrap())
}

#[test]
fn with_its_rights_no_call_fails_and_only_the_probes_use_the_hosts_cache() {
    let calls = calls(None);
    assert!(calls.iter().all(|call| call.answer.is_ok()));
    let cached = calls.iter().filter(|call| call.query["disable_cache"] == false);
    assert_eq!(Vec::from_iter(cached.map(|call| &call.query["name"])), [PROBE; 4]);
}

#[rstest]
fn a_forbidden_kind_is_asked_for_once_and_never_listed(
    #[values("Node", "NodePool", "Pod", "PersistentVolumeClaim", "PersistentVolume")] kind: &'static str,
) {
    let failed: Vec<_> = calls(Some(kind)).into_iter().filter(|call| call.answer.is_err()).collect();
    assert!(matches!(&failed[..], [call] if call.query["name"].is_string()), "{} calls failed", failed.len());
}

#[test]
fn the_measured_nodes_come_with_their_annotations() {
    let list = calls(None).into_iter().find(|call| call.query["kind"] == "Node" && call.query["name"].is_null());
    let list: Value = serde_json::from_slice(&list.unwrap().answer.unwrap()).unwrap();
    assert!(list["items"][0]["metadata"]["annotations"].to_string().len() > 400, "{list}");
}
