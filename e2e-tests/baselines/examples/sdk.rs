//! Makes the benchmark's edit in the SDK's usual way, through `ValidationRequest` and a typed `PodSpec`.

#![cfg(target_arch = "wasm32")]

use k8s_openapi::api::core::v1::{PodAffinityTerm, Toleration, TopologySpreadConstraint, WeightedPodAffinityTerm};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kubewarden_policy_sdk::request::ValidationRequest;
use serde_json::Value;

const ZONE: &str = "topology.kubernetes.io/zone";
const HOSTNAME: &str = "kubernetes.io/hostname";
const RECORD: &str = "toleration sku=gpu:NoSchedule from tolerations.add
soft spread on topology.kubernetes.io/zone from highAvailability
soft spread on kubernetes.io/hostname from highAvailability
anti-affinity on topology.kubernetes.io/zone (weight 100) from highAvailability
anti-affinity on kubernetes.io/hostname (weight 14) from highAvailability";

#[expect(unsafe_code, reason = "waPC finds this function by its name")]
#[unsafe(no_mangle)]
extern "C" fn wapc_init() {
    wapc_guest::register_function("validate", validate);
    wapc_guest::register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.to_vec()));
    wapc_guest::register_function("protocol_version", kubewarden_policy_sdk::protocol_version_guest);
}

fn validate(payload: &[u8]) -> wapc_guest::CallResult {
    let mut request = ValidationRequest::<Value>::new(payload)?;
    let Some(mut spec) = request.extract_pod_spec_from_object()? else {
        return kubewarden_policy_sdk::accept_request();
    };
    let labels = serde_json::from_value(request.request.object["metadata"]["labels"].clone())?;
    let peers = Some(LabelSelector { match_labels: labels, match_expressions: None });

    spec.topology_spread_constraints.get_or_insert_default().extend([ZONE, HOSTNAME].map(|key| {
        TopologySpreadConstraint {
            topology_key: key.into(),
            max_skew: 1,
            when_unsatisfiable: "ScheduleAnyway".into(),
            label_selector: peers.clone(),
            ..Default::default()
        }
    }));
    let apart = spec.affinity.get_or_insert_default().pod_anti_affinity.get_or_insert_default();
    for (key, weight) in [(ZONE, 100), (HOSTNAME, 14)] {
        let pod_affinity_term =
            PodAffinityTerm { topology_key: key.into(), label_selector: peers.clone(), ..Default::default() };
        let terms = apart.preferred_during_scheduling_ignored_during_execution.get_or_insert_default();
        terms.push(WeightedPodAffinityTerm { pod_affinity_term, weight });
    }
    spec.tolerations.get_or_insert_default().push(Toleration {
        key: Some("sku".into()),
        operator: Some("Equal".into()),
        value: Some("gpu".into()),
        effect: Some("NoSchedule".into()),
        toleration_seconds: None,
    });
    request.request.object["metadata"]["annotations"]["pod-placement/added"] = RECORD.into();
    kubewarden_policy_sdk::mutate_pod_spec_from_request(request, spec)
}
